/* If-conversion during a replay: cheap code under a branch runs in all lanes, and selects take the
 * place of its phis. */
#ifndef IR_PASSES_FLATTEN_H
#define IR_PASSES_FLATTEN_H

#include "ir/passes/replay.h"

/* Whether the blocks under the branch that ends this one would be taken in. */
bool ir_will_flatten(const struct ir_function *function, uint32_t block);
/* Ends an old block whose instructions have been copied, taking in the blocks under its branch if
 * that pays. Returns the next block to copy. */
uint32_t ir_leave_flattened(struct ir_replay *replay, uint32_t block);

#endif
