/* Which values may differ between the lanes of a wave, and where lanes wait for each other. */
#ifndef IR_DIVERGENCE_H
#define IR_DIVERGENCE_H

#include "ir/ir.h"

void ir_analyze_divergence(struct ir_module *module);

/* Whether a use in `block` lies beyond a loop around the value that lanes leave in different
 * iterations. Each lane then sees its own last value, even if the value is uniform in the loop. */
static inline bool ir_escapes(const struct ir_function *function, ir_value value, uint32_t block)
{
    uint32_t home = ir_inst(function, value)->block;
    if (home == block || !home)
        return false;
    for (uint32_t loop = ir_block(function, home)->loop;
         loop && ir_block(function, loop)->latch < block;
         loop = ir_block(function, loop)->outer_loop)
        if (ir_block(function, loop)->divergent_exit)
            return true;
    return false;
}

static inline bool ir_is_divergent(const struct ir_function *function, ir_value value,
                                   uint32_t block)
{
    return value &&
           (ir_inst(function, value)->flags & IR_DIVERGENT || ir_escapes(function, value, block));
}

#endif
