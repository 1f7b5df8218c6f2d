/* What the branches that lead to a block say about a bool. */
#ifndef IR_PASSES_KNOWN_CONDITIONS_H
#define IR_PASSES_KNOWN_CONDITIONS_H

#include "ir/ir.h"

enum ir_verdict { IR_IS_FALSE, IR_IS_TRUE, IR_IS_UNKNOWN };

/* The value of `condition` in every lane that comes to `block`. */
enum ir_verdict ir_condition_in(const struct ir_function *function, uint32_t block,
                                ir_value condition);

#endif
