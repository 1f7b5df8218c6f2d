/* The middle end's passes, in the order in which they run. Each one's file states its contract.
 * Only those marked -O0 run without optimization. A pass works on module->main, which it may
 * replace; ir_run_on_functions() takes it through the callees too. */
#ifndef IR_PASSES_PASSES_H
#define IR_PASSES_PASSES_H

#include "ir/ir.h"

void ir_unroll_loops(struct ir_module *module);
void ir_promote_private(struct ir_module *module);
void ir_remove_dead_code(struct ir_module *module);
void ir_share_values(struct ir_module *module);
void ir_simplify(struct ir_module *module);
void ir_lower_division(struct ir_module *module);      /* -O0 too */
void ir_uniform_descriptors(struct ir_module *module); /* -O0 too */
void ir_merge_narrow(struct ir_module *module);
/* ir_remove_dead_code() runs again here. */
void ir_reassociate(struct ir_module *module);
void ir_tidy_blocks(struct ir_module *module);
void ir_hoist_invariants(struct ir_module *module);
void ir_merge_arguments(struct ir_module *module);
void ir_merge_accesses(struct ir_module *module);
void ir_finalize(struct ir_module *module); /* -O0 too */

/* Checks the form that ir_finalize() leaves, in all functions; fails with FAILURE_INTERNAL. */
void ir_verify_final_form(const struct ir_module *module);

#endif
