/* One module on its way through the library. Every function here may leave through fail(). */
#ifndef DRIVER_COMPILATION_H
#define DRIVER_COMPILATION_H

#include "backend/backend.h"
#include "driver/spv2gcn.h"

struct compilation {
    struct context *context;
    struct spv2gcn_options options; /* the caller's, widened to this version's struct */
    struct isa_target target;

    /* The program, in each form as the passes produce it. */
    const uint32_t *words;
    size_t word_count;
    struct ir_module *module;
    struct backend_options backend;
    struct mir_function *function;
    struct isa_kernel *kernel;

    struct text output, trace;
    VECTOR(struct spv2gcn_pass_time) pass_times;
};

/* Checks the caller's options, and sets `options` and `target` from them. */
void driver_accept_options(struct compilation *compilation, const struct spv2gcn_options *given);

/* Takes `words` to `output`, and to `kernel` unless only IR is wanted. */
void driver_run_passes(struct compilation *compilation);

bool driver_has_budget(const struct compilation *compilation);
/* The most VGPRs that the budgets allow, or 0 if they say nothing. */
uint32_t driver_vgpr_budget(const struct compilation *compilation);
void driver_enforce_budgets(const struct compilation *compilation);

const struct spv2gcn_kernel *driver_describe_kernel(const struct compilation *compilation);

#endif
