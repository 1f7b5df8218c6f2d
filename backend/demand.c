/* How many registers are live at each instruction. */
#include "backend/liveness.h"

static void count_live_in(const struct mir_function *function, const struct liveness *liveness,
                          uint32_t block, uint32_t *live)
{
    const uint64_t *set = live_into(liveness, block);
    for (uint32_t word = 0; word < liveness->words; word++)
        for (uint64_t bits = set[word]; bits; bits &= bits - 1)
            live[mir_temp(function, liveness->temp[64 * word + lowest_bit(bits)])->file]++;
}

static void release(const struct mir_function *function, uint32_t *live, mir_operand operand,
                    unsigned dying)
{
    for (; dying; dying &= dying - 1)
        live[mir_temp(function, operand.value)->file]--;
}

static void step(const struct mir_function *function, struct mir_inst *inst, uint32_t *live)
{
    const mir_operand *defs = inst->isa.defs;
    for (unsigned i = 0; i < mir_source_count(inst); i++)
        release(function, live, *mir_source(inst, i), mir_dying(inst, i));
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        if (defs[i].marks == MIR_TEMP)
            live[mir_temp(function, defs[i].value)->file] += defs[i].dwords;
    inst->demand[0] = (uint16_t)min_u32(live[MIR_SGPRS], INT16_MAX);
    inst->demand[1] = (uint16_t)min_u32(live[MIR_VGPRS] + live[MIR_WHOLE_WAVE_VGPRS], INT16_MAX);
    for (unsigned i = 0; i < ISA_MAX_DEFS; i++)
        release(function, live, defs[i], inst->dying_defs[i]);
}

uint32_t measure_demand(struct mir_function *function, const struct liveness *liveness)
{
    uint32_t most = 1;
    mir_for_each_block (function, block) {
        uint32_t live[MIR_FILE_COUNT] = {0};
        count_live_in(function, liveness, block, live);
        mir_for_each_inst (&function->blocks[block], inst) {
            step(function, inst, live);
            most = max_u32(most, inst->demand[1]);
        }
    }
    return most;
}
