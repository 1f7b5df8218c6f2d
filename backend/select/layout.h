/* The frame that selection fills in: the kernel's description, its memory and its blocks. */
#ifndef BACKEND_SELECT_LAYOUT_H
#define BACKEND_SELECT_LAYOUT_H

#include "backend/mir.h"

struct mir_function *new_function(const struct ir_module *module,
                                  const struct backend_options *options);
/* Returns each object's offset in LDS or scratch. */
uint32_t *lay_out_objects(struct mir_function *function);
/* Makes room for all routines' blocks. */
void count_blocks(struct mir_function *function);
/* Returns the machine block of each of a routine's IR blocks. */
const uint32_t *lay_out_blocks(struct mir_function *function, uint32_t routine);

#endif
