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
}

struct survivors {
    uint32_t
        *since; /* for each temporary that is live, the number of calls before it was, plus 1 */
    bool *crosses;
    uint32_t calls;
};

static void note_deaths(struct survivors *s, mir_operand operand, unsigned dying)
{
    for (; dying; dying &= dying - 1) {
        uint32_t temp = operand.value + lowest_bit(dying);
        s->crosses[temp] |= s->since[temp] <= s->calls;
        s->since[temp] = 0;
    }
}

static void note_if_live(struct survivors *s, uint32_t temp)
{
    s->crosses[temp] |= s->since[temp] && s->since[temp] <= s->calls;
    s->since[temp] = 0;
}

static void walk_block(struct survivors *s, const struct mir_block *block,
                       const struct liveness *liveness, const uint64_t *live_in)
{
    for (uint32_t bit = 0; bit < 64 * liveness->words; bit++)
        if (bitset_has(live_in, bit))
            s->since[liveness->temp[bit]] = s->calls + 1;
    mir_for_each_inst (block, inst) {
        s->calls += inst->isa.op == CALL;
        for (unsigned i = 0; i < mir_source_count(inst); i++)
            note_deaths(s, *mir_source(inst, i), mir_dying(inst, i));
        for (unsigned i = 0; i < ISA_MAX_DEFS; i++) {
            mir_operand def = inst->isa.defs[i];
            for (unsigned k = 0; def.marks == MIR_TEMP && k < def.dwords; k++)
                s->since[def.value + k] = s->calls + 1;
            note_deaths(s, def, inst->dying_defs[i]);
        }
    }
    for (uint32_t bit = 0; bit < 64 * liveness->words; bit++)
        if (bitset_has(live_in, bit))
            note_if_live(s, liveness->temp[bit]);
    mir_for_each_inst (block, inst)
        for (const mir_operand *def = inst->isa.defs; def < inst->isa.defs + ISA_MAX_DEFS; def++)
            for (unsigned k = 0; mir_is_temp(*def) && k < def->dwords; k++)
                note_if_live(s, def->value + k);
}

const bool *find_call_survivors(const struct mir_function *function,
                                const struct liveness *liveness)
{
    struct arena *arena = &function->context->scratch;
    struct survivors s = {ARENA_NEW(arena, uint32_t, function->temps.count),
                          ARENA_NEW(arena, bool, function->temps.count), 0};
    mir_for_each_block (function, block)
        if (function->blocks[block].has_call)
            walk_block(&s, &function->blocks[block], liveness, live_into(liveness, block));
    return s.crosses;
}
