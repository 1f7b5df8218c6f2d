/* What allocation must know about calls. */
#include "backend/allocate/allocate.h"

static void detach_input(struct mir_function *function, uint32_t block, struct mir_inst *input)
{
    mir_operand value = input->isa.defs[0];
    struct mir_inst *position = input;
    while (position && position->isa.op == MIR_INPUT)
        position = position->next;
    input->isa.defs[0] =
        mir_new_temp(function, mir_temp(function, value.value)->file, value.dwords, block);
    mir_insert_before(&function->blocks[block], position,
                      mir_new_inst(function, MIR_COPY, value, input->isa.defs[0], MIR_NONE));
}

void detach_inputs(struct mir_function *function)
{
    mir_for_each_block (function, block)
        mir_for_each_inst (&function->blocks[block], inst)
            if (inst->isa.op == MIR_INPUT)
                detach_input(function, block, inst);
    recount_reads(function);
}

struct survivors {
    uint32_t calls;
    uint32_t *calls_before; /* the def of each temporary */
    bool *survives;
};

static void note_live(struct survivors *s, uint32_t temp)
{
    s->survives[temp] = s->calls > s->calls_before[temp];
}

static void note_operand(struct survivors *s, mir_operand operand, bool is_born)
{
    for (unsigned i = 0; mir_is_temp(operand) && i < operand.dwords; i++) {
        if (is_born)
            s->calls_before[operand.value + i] = s->calls;
        note_live(s, operand.value + i);
    }
}

const bool *find_call_survivors(const struct mir_function *function)
{
    struct arena *arena = &function->context->scratch;
    struct survivors s = {0, ARENA_NEW(arena, uint32_t, function->temps.count),
                          ARENA_NEW(arena, bool, function->temps.count)};
    mir_for_each_block (function, block) {
        mir_for_each_inst (&function->blocks[block], inst) {
            s.calls += inst->isa.op == CALL;
            for (unsigned i = 0; i < mir_source_count(inst); i++)
                note_operand(&s, *mir_source(inst, i), false);
            for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
                note_operand(&s, inst->isa.defs[i], inst->isa.defs[i].marks == MIR_TEMP);
        }
        for_each_arrival (function->liveness, block + 1, arrival)
            note_live(&s, arrival->temp);
    }
    return s.survives;
}
