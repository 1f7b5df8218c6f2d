/* The rules of ir_reassociate(). Each gets the operands of a relaxed sum or product, in the order
 * of their kinds, and returns an equal value that takes fewer instructions, or 0. It counts on the
 * back end to fuse a product with the sum that is its only user. */
#ifndef IR_PASSES_FLOAT_RULES_H
#define IR_PASSES_FLOAT_RULES_H

#include "ir/passes/float_editor.h"

typedef ir_value float_rule(struct float_editor *editor, struct float_operand a,
                            struct float_operand b);

float_rule factor_sum, join_like_terms, join_addends, start_chain, join_factors, scale_sum;

#endif
