/* What the parts of register allocation share. */
#ifndef BACKEND_ALLOCATE_ALLOCATE_H
#define BACKEND_ALLOCATE_ALLOCATE_H

#include "backend/liveness.h"

/* Where a VGPR of one dword goes if it has no wish. A tuple takes the lowest run that is free. */
enum style {
    SPREAD,         /* far from recent ones, which leaves later passes free to reorder */
    FROM_BOTH_ENDS, /* as high as costs no occupancy, out of the way of tuples */
    LOWEST_FIRST,
};

struct attempt {
    enum style style;
    uint32_t vgpr_limit;
    uint32_t vgpr_goal; /* both of ordinary VGPRs */
    uint32_t margin;    /* places that a file keeps for stand-ins, from its first eviction on */
};

/* assign.c. Gives each temporary a place and sets the function's file_size. Where there is no room
 * it evicts some and goes on: then it returns a flag for each temporary, else NULL. */
const bool *assign_places(struct mir_function *function, const struct attempt *attempt);

/* calls.c */
/* Copies each input out of the register that it arrives in, which a call may overwrite. */
void detach_inputs(struct mir_function *function);
/* For each temporary, whether a call stands between its def and the end of its life. */
const bool *find_call_survivors(const struct mir_function *function);

/* spill.c */
/* For each temporary, how much its register saves for as long as it is held. */
const uint64_t *spill_costs(const struct mir_function *function);
void spill(struct mir_function *function, const bool *evicted);

/* Above the ordinary VGPRs lie the whole-wave ones, then those whose lanes hold spilled SGPRs, then
 * one through which copies reach scratch. Each file of slots has one spare, for cycles of copies.
 */
static inline uint32_t slot_count(const struct mir_function *function, enum mir_file file)
{
    return function->file_size[file] ? function->file_size[file] + 1 : 0;
}

static inline uint32_t first_slot_vgpr(const struct mir_function *function)
{
    return function->file_size[MIR_VGPRS] + function->file_size[MIR_WHOLE_WAVE_VGPRS];
}

static inline uint32_t transit_vgpr(const struct mir_function *function)
{
    uint32_t lanes = function->target->wave_size;
    return first_slot_vgpr(function) + (slot_count(function, MIR_SGPR_SLOTS) + lanes - 1) / lanes;
}

static inline uint32_t total_vgprs(const struct mir_function *function)
{
    return transit_vgpr(function) + (function->file_size[MIR_VGPR_SLOTS] != 0);
}

#endif
