/* What the files for subgroup operations share. A subgroup is a wave. */
#ifndef FRONTEND_SUBGROUP_H
#define FRONTEND_SUBGROUP_H

#include "frontend/emit.h"

static inline enum ir_type mask_type(const struct reader *r)
{
    return r->module->wave_size == 64 ? IR_B64 : IR_B32;
}

static inline ir_value ballot(struct reader *r, ir_value condition)
{
    return convert(r, IR_ballot, mask_type(r), condition);
}

static inline void require_subgroup_scope(const struct reader *r)
{
    if (r->row->read != spv_read_older_subgroup) /* which has looked, if there is a scope */
        spv_require(r, spv_constant_u32(r, r->operands[0]) == SpvScopeSubgroup,
                    "the scope must be Subgroup");
}

/* subgroup_exchange.c: the value, of any type, in the first active lane. */
ir_value spv_read_first(struct reader *r, ir_value value);
/* The values of a scalar or vector in a lane of the same aligned group of 32. */
void spv_shuffle_nearby(struct reader *r, const ir_value *from, uint32_t count, ir_value lane,
                        ir_value *to);
/* The power of two at an operand, but no more than the wave's size. */
uint32_t spv_cluster_size(const struct reader *r, uint32_t operand);

#endif
