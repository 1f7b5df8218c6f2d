/* How many registers are live after each instruction. */
#include "backend/liveness.h"

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static uint16_t saturated(int32_t count)
{
    return (uint16_t)(count < INT16_MAX ? count : INT16_MAX);
}

struct demand *measure_demand(struct mir_function *function)
{
    struct demand *peaks =
        ARENA_RAW(&function->context->scratch, struct demand, function->block_count);
    int32_t sgprs = 0, vgprs = 0;
    peaks[0] = (struct demand){{1, 1}};
    mir_for_each_block (function, block) {
        const int32_t *growth = function->liveness->entries[block].growth;
        int32_t most_sgprs = sgprs += growth[MIR_SGPRS];
        int32_t most_vgprs = vgprs += growth[MIR_VGPRS] + growth[MIR_WHOLE_WAVE_VGPRS];
        for (struct mir_inst *inst = function->blocks[block].first; inst; inst = inst->next) {
            sgprs += inst->growth[MIR_SGPRS];
            vgprs += inst->growth[MIR_VGPRS] + inst->growth[MIR_WHOLE_WAVE_VGPRS];
            inst->demand[SGPR_BANK] = saturated(sgprs);
            inst->demand[VGPR_BANK] = saturated(vgprs);
            most_sgprs = larger(most_sgprs, sgprs);
            most_vgprs = larger(most_vgprs, vgprs);
        }
        peaks[block] = (struct demand){{most_sgprs, most_vgprs}};
        for (enum bank bank = 0; bank < BANK_COUNT; bank++)
            peaks->registers[bank] = larger(peaks->registers[bank], peaks[block].registers[bank]);
    }
    return peaks;
}
