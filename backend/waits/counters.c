#include "backend/waits/counters.h"

static const uint16_t separate_waits[COUNTER_COUNT] = {
    [LOADS] = S_WAIT_LOADCNT, [SAMPLES] = S_WAIT_SAMPLECNT, [STORES] = S_WAIT_STORECNT,
    [LDS] = S_WAIT_DSCNT,     [SCALARS] = S_WAIT_KMCNT,     [EXPORTS] = S_WAIT_EXPCNT,
};

struct counters counters_of(const struct isa_target *target)
{
    bool split = isa_has(target, ISA_SPLIT_COUNTERS);
    uint8_t vector = target->chip->max_vmcnt - 1, lds = target->chip->max_lgkmcnt - 1;
    uint8_t stores = split || isa_has(target, ISA_STORE_COUNTER) ? STORES : LOADS;
    return (struct counters){
        .serving = {LOADS, split ? SAMPLES : LOADS, stores, LDS, split ? SCALARS : LDS, EXPORTS},
        .most = {vector, vector, vector, lds, 0, ISA_MAX_EXPCNT - 1},
    };
}

static bool is_wait(const struct mir_inst *inst)
{
    if (!mir_has(inst, ISA_ORDERED))
        return false;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (inst->isa.op == separate_waits[counter])
            return true;
    return inst->isa.op == S_WAITCNT || inst->isa.op == S_WAITCNT_VSCNT ||
           inst->isa.op == S_WAIT_LOADCNT_DSCNT;
}

void remove_waits(struct mir_block *block)
{
    mir_for_each_inst (block, inst)
        if (is_wait(inst))
            mir_remove(block, inst);
}

static void insert_separate(struct mir_function *function, struct mir_block *block,
                            struct mir_inst *before, uint8_t *counts)
{
    if (counts[LOADS] != NO_WAIT && counts[LDS] != NO_WAIT) {
        int32_t both = counts[LOADS] << 8 | counts[LDS];
        mir_insert_before(block, before, mir_new_control(function, S_WAIT_LOADCNT_DSCNT, both));
        counts[LOADS] = counts[LDS] = NO_WAIT;
    }
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counts[counter] != NO_WAIT)
            mir_insert_before(block, before,
                              mir_new_control(function, separate_waits[counter], counts[counter]));
}

static void insert_combined(struct mir_function *function, struct mir_block *block,
                            struct mir_inst *before, const uint8_t *counts)
{
    if ((counts[LOADS] & counts[LDS] & counts[EXPORTS]) != NO_WAIT) {
        int32_t all = isa_waitcnt(function->target, counts[LOADS], counts[LDS], counts[EXPORTS]);
        mir_insert_before(block, before, mir_new_control(function, S_WAITCNT, all));
    }
    if (counts[STORES] != NO_WAIT)
        mir_insert_before(block, before,
                          mir_new_control(function, S_WAITCNT_VSCNT, counts[STORES]));
}

void insert_wait(struct mir_function *function, struct mir_block *block, struct mir_inst *before,
                 struct wait wait)
{
    /* From gfx11, interpolation has a field of its own for the loads of its parameters. */
    if (mir_has(before, ISA_INTERPOLATES) && !mir_has(before, ISA_READS_M0)) {
        before->isa.imm = (int32_t)min_u32(wait.counts[EXPORTS], ISA_MAX_EXPCNT);
        wait.counts[EXPORTS] = NO_WAIT;
    }
    if (isa_has(function->target, ISA_SPLIT_COUNTERS))
        insert_separate(function, block, before, wait.counts);
    else
        insert_combined(function, block, before, wait.counts);
}
