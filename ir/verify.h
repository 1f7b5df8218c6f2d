/* Checks the rules that ir/ir.h, ir/ops.def and ir/access.h state. */
#ifndef IR_VERIFY_H
#define IR_VERIFY_H

#include "ir/ir.h"

/* Fails with FAILURE_INTERNAL, naming the pass, the rule and the place. Uses the scratch arena. */
void ir_verify(const struct ir_module *module, const char *after_pass);

#endif
