/* The instructions that end the block of a divergent branch: they may save EXEC, and they narrow it
 * to the lanes of the first side. The forms, from the cheapest:
 *
 *     [s_mov saved, exec]   v_cmpx a, b                  from gfx10
 *     [s_mov saved, exec]   s_and exec, exec, condition  or s_and_not1
 *                           s_and_saveexec saved, condition  or s_and_not0_saveexec */
#ifndef BACKEND_NARROWING_H
#define BACKEND_NARROWING_H

#include "backend/mir.h"

/* Before allocation. `saved` is a constant if EXEC is known. Sets the block's `save`. */
void mir_narrow_exec(struct mir_function *function, struct mir_block *block, mir_operand saved);

/* The others need registers. This one makes the block go on with the other side's lanes, if the
 * target has such an instruction. */
bool mir_invert_narrowing(const struct mir_function *function, struct mir_block *block);
/* Stops the block from saving EXEC. It need not end in a branch. */
void mir_drop_save(const struct mir_function *function, struct mir_block *block);
/* s_and c, a, b;  s_and exec, exec, c   =>   s_and exec, a, b */
void mir_shorten_narrowing(const struct mir_function *function, struct mir_block *block);

#endif
