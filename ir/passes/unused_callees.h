/* The last step of removing the entry point's dead code. */
#ifndef IR_PASSES_UNUSED_CALLEES_H
#define IR_PASSES_UNUSED_CALLEES_H

#include "ir/ir.h"

/* module->main must be the entry point, and there must be callees. */
void ir_remove_unused_callees(struct ir_module *module);

#endif
