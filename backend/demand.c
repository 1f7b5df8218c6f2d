/* How many registers are live after each instruction. */
#include "backend/liveness.h"

struct demand *measure_demand(struct mir_function *function)
{
    struct demand *peaks =
        ARENA_RAW(&function->context->scratch, struct demand, function->block_count);
    int32_t sgprs = 0, vgprs = 0;
    peaks[0] = (struct demand){0};
    mir_for_each_block (function, block) {
        const int32_t *growth = function->liveness->entries[block].growth;
        sgprs += growth[MIR_SGPRS];
        vgprs += growth[MIR_VGPRS] + growth[MIR_WHOLE_WAVE_VGPRS];
        struct demand peak = {{sgprs, vgprs}};
        for (struct mir_inst *inst = function->blocks[block].first; inst; inst = inst->next) {
            sgprs += inst->growth[MIR_SGPRS];
            vgprs += inst->growth[MIR_VGPRS] + inst->growth[MIR_WHOLE_WAVE_VGPRS];
            inst->demand[SGPR_BANK] = saturated_demand(sgprs);
            inst->demand[VGPR_BANK] = saturated_demand(vgprs);
            peak = larger_demand(peak, (struct demand){{sgprs, vgprs}});
        }
        peaks[block] = peak;
        peaks[0] = larger_demand(peaks[0], peak);
    }
    return peaks;
}

uint32_t most_live(const struct mir_function *function, enum mir_file file)
{
    int32_t live = 0, most = 0;
    mir_for_each_block (function, block) {
        live += function->liveness->entries[block].growth[file];
        for (const struct mir_inst *inst = function->blocks[block].first; inst; inst = inst->next) {
            live += inst->growth[file];
            most = live > most ? live : most;
        }
    }
    return (uint32_t)most;
}
