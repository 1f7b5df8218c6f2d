/* Making and editing machine IR. */
#include "backend/mir.h"

mir_operand mir_new_temp(struct mir_function *function, enum mir_file file, unsigned dwords,
                         uint32_t block)
{
    uint32_t first = function->temps.count;
    for (unsigned i = 0; i < dwords; i++)
        VECTOR_PUSH(&function->context->shader, function->temps,
                    (struct mir_temp){(uint8_t)file, (uint8_t)i, (uint8_t)dwords, .block = block});
    mir_operand temp = mir_register(file == MIR_SGPRS ? ISA_SGPR : ISA_VGPR, first, dwords);
    temp.marks = MIR_TEMP;
    return temp;
}

mir_operand mir_make_mutable(struct mir_function *function, mir_operand temp)
{
    for (unsigned i = 0; i < temp.dwords; i++)
        mir_temp(function, temp.value + i)->is_mutable = true;
    return temp;
}

void mir_set_op(struct mir_inst *inst, unsigned op)
{
    inst->isa.op = (uint16_t)op;
    if (op < ISA_OP_COUNT)
        inst->properties = isa_ops[op].properties;
    else
        inst->properties =
            op == MIR_FENCE || op == MIR_BARRIER || op == MIR_ARGUMENT ? ISA_ORDERED : 0;
}

struct mir_inst *mir_new_inst(struct mir_function *function, unsigned op, mir_operand def,
                              mir_operand a, mir_operand b)
{
    static const struct mir_inst blank;
    struct mir_inst *inst = ARENA_RAW(&function->context->shader, struct mir_inst, 1);
    *inst = blank;
    mir_set_op(inst, op);
    inst->isa.defs[0] = def;
    inst->isa.srcs[0] = a;
    inst->isa.srcs[1] = b;
    return inst;
}

struct mir_inst *mir_new_control(struct mir_function *function, unsigned op, int32_t imm)
{
    struct mir_inst *inst = mir_new_inst(function, op, MIR_NONE, MIR_NONE, MIR_NONE);
    inst->isa.imm = imm;
    return inst;
}

struct mir_inst *mir_insert_before(struct mir_block *block, struct mir_inst *position,
                                   struct mir_inst *inst)
{
    struct mir_inst **backward = position ? &position->previous : &block->last;
    inst->next = position;
    inst->previous = *backward;
    *(inst->previous ? &inst->previous->next : &block->first) = inst;
    *backward = inst;
    return inst;
}

void mir_remove(struct mir_block *block, struct mir_inst *inst)
{
    *(inst->previous ? &inst->previous->next : &block->first) = inst->next;
    *(inst->next ? &inst->next->previous : &block->last) = inst->previous;
}

void mir_add_memory(struct mir_function *function, struct mir_inst *inst,
                    struct ir_location location)
{
    struct ir_location *memory =
        ARENA_RAW(&function->context->shader, struct ir_location, inst->memory_count + 1);
    for (unsigned i = 0; i < inst->memory_count; i++)
        memory[i] = inst->memory[i];
    memory[inst->memory_count++] = location;
    inst->memory = memory;
}

void mir_add_access(struct mir_function *function, struct mir_inst *inst,
                    const struct ir_access *access)
{
    mir_add_memory(function, inst,
                   ir_location_of(function->module, access, mir_has(inst, ISA_MAY_STORE)));
}

bool mir_conflict(const struct mir_inst *a, const struct mir_inst *b)
{
    if (!mir_has(a, ISA_MAY_LOAD | ISA_MAY_STORE) || !mir_has(b, ISA_MAY_LOAD | ISA_MAY_STORE))
        return false;
    for (unsigned i = 0; i < a->memory_count; i++)
        for (unsigned k = 0; k < b->memory_count; k++)
            if (ir_conflicts(&a->memory[i], &b->memory[k]))
                return true;
    return !a->memory_count || !b->memory_count;
}

void mir_copy_sources(const struct mir_inst *copy, mir_operand sources[MIR_MAX_DWORDS])
{
    for (unsigned i = 0; i < mir_source_count(copy); i++)
        for (unsigned k = 0; k < mir_source(copy, i)->dwords; k++)
            *sources++ = mir_dword(*mir_source(copy, i), k);
}
