/* Moves the constant part of an address into the access, where it costs no instruction and shows
 * which accesses are neighbours. */
#ifndef IR_PASSES_ADDRESSES_H
#define IR_PASSES_ADDRESSES_H

#include "ir/builder.h"

/* False if ir_fold_address() would leave the instruction as it is. */
bool ir_may_fold_address(const struct ir_function *function, const struct ir_inst *inst);
/* Changes a memory instruction that is about to be built, and its access. */
void ir_fold_address(struct ir_module *module, struct ir_builder *builder, struct ir_inst *inst,
                     struct ir_access *access);

#endif
