/* What the parts of scheduling share. */
#ifndef BACKEND_SCHEDULE_SCHEDULE_H
#define BACKEND_SCHEDULE_SCHEDULE_H

#include "backend/liveness.h"

/* sink.c. Another order for a block, made to need few registers. */
struct lean_order {
    struct placed_inst *insts; /* the last first */
    uint32_t count;
    struct demand peak;
};

struct sinker *open_sinker(struct mir_function *function);
/* It departs from the present order only where demand would be above `comfort`. */
struct lean_order find_lean_order(struct sinker *sinker, uint32_t block, struct demand comfort);
void adopt_order(struct mir_block *block, const struct lean_order *order);

/* recompute.c. Ends the life across one block of `count` VGPRs and up to `spare` more, and brings
 * liveness up to date. Returns false, having done nothing, if too few are cheap to make again. */
bool recompute(struct mir_function *function, uint32_t crowded, uint32_t count, uint32_t spare);

/* hoist.c */
void hoist_loads(struct mir_function *function, struct demand budget);

/* The unit of a load that may move, or 0. */
static inline unsigned load_kind(const struct mir_inst *inst)
{
    if (!mir_has(inst, ISA_MAY_LOAD) || mir_has(inst, ISA_MAY_STORE))
        return inst->properties & ISA_PARAM_LOAD;
    if (inst->memory_count && inst->memory->access.flags & (IR_VOLATILE | IR_ATOMIC))
        return 0;
    return inst->properties & (ISA_SMEM | ISA_VMEM | ISA_DS);
}

/* Whether nothing may move across it. */
static inline bool is_boundary(const struct mir_inst *inst)
{
    return mir_has(inst, ISA_ORDERED | ISA_WRITES_EXEC) || mir_is_exec(inst->isa.defs[0]) ||
           inst->whole_wave || inst->isa.op == MIR_PHI || inst->isa.op == MIR_INPUT;
}

#endif
