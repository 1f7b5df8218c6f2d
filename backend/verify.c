/* The rules that machine IR keeps between passes. The encoder checks each instruction's own. */
#include "backend/mir.h"

struct verifier {
    const struct mir_function *function;
    const char *after_pass;
    uint32_t block;
    const struct mir_inst *inst;
    bool *defined;
    bool scc_is_set;
};

static void require(const struct verifier *v, bool holds, const char *rule)
{
    if (holds)
        return;
    struct text text = {.arena = &v->function->context->scratch};
    if (v->inst)
        mir_print_inst(v->function, &v->function->blocks[v->block], v->inst, &text);
    fail(v->function->context, FAILURE_INTERNAL, "after %s, in b%u: %s: %s", v->after_pass,
         v->block, rule, text.bytes ? text.bytes : "at its end");
}

static void check_temp(const struct verifier *v, mir_operand operand)
{
    const struct mir_function *function = v->function;
    require(v, !function->has_registers, "no temporary outlives allocation");
    require(v, operand.value && operand.value < function->temps.count, "a temporary exists");
    const struct mir_temp *temp = mir_temp(function, operand.value);
    require(v, temp->index + operand.dwords <= temp->dwords, "an operand lies within one tuple");
    bool scalar = temp->file == MIR_SGPRS || temp->file == MIR_SGPR_SLOTS;
    require(v, scalar == (operand.kind == ISA_SGPR), "an operand is of its temporary's kind");
}

static void check_use(const struct verifier *v, mir_operand operand)
{
    if (!mir_is_temp(operand))
        return;
    check_temp(v, operand);
    require(v, v->defined[operand.value], "a temporary is defined before it is used");
}

static void check_def(struct verifier *v, mir_operand def)
{
    if (!mir_is_temp(def))
        return;
    check_temp(v, def);
    const struct mir_temp *temp = mir_temp(v->function, def.value);
    require(v, !v->inst->whole_wave || temp->file != MIR_VGPRS,
            "no ordinary VGPR is written with all lanes on");
    if (def.marks & MIR_UPDATE) {
        require(v, temp->is_mutable, "only a mutable temporary is updated");
        check_use(v, def);
        return;
    }
    require(v, !v->defined[def.value], "a temporary is defined once");
    require(v, temp->block == v->block, "a temporary knows its block");
    memset(v->defined + def.value, true, def.dwords);
}

static bool fits_unit(const struct mir_inst *inst, const struct ir_location *location)
{
    enum ir_space space = location->access.space;
    if (mir_has(inst, ISA_DS) || location != inst->memory)
        return space == IR_SPACE_WORKGROUP;
    return space != IR_SPACE_WORKGROUP && space != IR_SPACE_NONE &&
           (space == IR_SPACE_IMAGE || !mir_has(inst, ISA_IMAGE));
}

static void check_memory(const struct verifier *v)
{
    const struct mir_inst *inst = v->inst;
    if (!mir_has(inst, ISA_MAY_LOAD | ISA_MAY_STORE)) {
        require(v, !inst->memory_count || mir_access(inst)->space == IR_SPACE_NONE,
                "only a load or a store names a place in memory");
        return;
    }
    require(v, !mir_has(inst, ISA_ORDERED), "an access is ordered by its memory operands alone");
    if (mir_has(inst, ISA_LDS_DMA))
        require(v, inst->memory_count == 2 && inst->memory[0].writes != inst->memory[1].writes,
                "LDS DMA has two memory operands, one read and one written");
    else
        require(v, inst->memory_count == 1 && inst->memory->writes == mir_has(inst, ISA_MAY_STORE),
                "an access has one memory operand, which is written if it may store");
    for (const struct ir_location *at = inst->memory; at < inst->memory + inst->memory_count;
         at++) {
        require(v, fits_unit(inst, at), "a memory operand is in a space that the opcode reaches");
        require(v, !at->writes || !(at->access.flags & IR_INVARIANT),
                "nothing writes invariant memory");
    }
    require(v, !mir_has(inst, ISA_SMEM) || mir_access(inst)->flags & IR_INVARIANT,
            "a scalar load reads memory that nothing writes");
}

static void check_inst(struct verifier *v)
{
    const struct mir_inst *inst = v->inst;
    require(v, !mir_is_phi(inst) || !inst->previous || mir_is_phi(inst->previous),
            "phis come first");
    require(v, inst->isa.op >= ISA_OP_COUNT || isa_op_exists(v->function->target, inst->isa.op),
            "the target has the opcode");
    check_memory(v);
    require(v, v->scc_is_set || !mir_has(inst, ISA_READS_SCC), "SCC is set in the reader's block");
    v->scc_is_set |= mir_has(inst, ISA_WRITES_SCC);
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        check_use(v, *mir_source(inst, i));
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        check_def(v, inst->isa.defs[i]);
}

static void check_block(struct verifier *v)
{
    const struct mir_block *block = &v->function->blocks[v->block];
    v->scc_is_set = false;
    for (v->inst = block->first; v->inst; v->inst = v->inst->next)
        check_inst(v);
    for (const struct mir_inst *phi = mir_fed_phis(v->function, block); mir_is_phi(phi);
         phi = phi->next) {
        require(v, !block->successors[1], "a block that feeds phis has one successor");
        check_use(v, phi->incoming[block->edge]);
    }
}

void mir_verify(const struct mir_function *function, const char *after_pass)
{
    struct verifier v = {.function = function, .after_pass = after_pass};
    v.defined = ARENA_NEW(&function->context->scratch, bool, function->temps.count);
    for (v.block = 1; v.block < function->block_count; v.block++)
        check_block(&v);
}
