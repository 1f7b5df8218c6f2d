/* Integer division as multiplications. */
#ifndef IR_PASSES_DIVISION_H
#define IR_PASSES_DIVISION_H

#include "ir/builder.h"

/* Builds what a LOWERED instruction computes. Its arguments are the builder's values. */
ir_value ir_expand_division(struct ir_builder *builder, const struct ir_inst *division);

#endif
