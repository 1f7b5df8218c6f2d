/* One module on its way through the library. Every function here may leave through fail(). */
#ifndef DRIVER_COMPILATION_H
#define DRIVER_COMPILATION_H

#include "backend/backend.h"
#include "driver/spv2gcn.h"
#include "ir/pipeline.h"

struct compilation {
    struct context *context;
    struct spv2gcn_options options; /* the caller's, widened to this version's struct */
    struct isa_target target;       /* its wave size is final once the module has been read */
    struct ir_pipeline pipeline;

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

/* Checks the caller's options, and sets `options`, `target` and `pipeline` from them. */
void driver_accept_options(struct compilation *compilation, const struct spv2gcn_options *given);
void driver_parse_target(struct context *context, const char *text, struct isa_target *target);
/* Copies a caller's struct that opens with its size into a zeroed one of this version. */
void driver_copy_struct(struct context *context, void *known, size_t known_bytes,
                        const void *given);
void driver_accept_pipeline(struct context *context, const struct spv2gcn_pipeline *given,
                            struct ir_pipeline *pipeline);

/* The first pass, and the first of the back end. Each hands its part the options that it needs. */
void driver_read_spirv(struct compilation *compilation);
void driver_select_instructions(struct compilation *compilation);

/* Whether a pass of that name exists and runs only when optimizing. */
bool driver_pass_is_optional(const char *name);

/* Takes `words` to `output`, and to `kernel` unless only IR is wanted. */
void driver_run_passes(struct compilation *compilation);

bool driver_has_budget(const struct compilation *compilation);
/* The most VGPRs that the budgets allow, or 0 if they say nothing. */
uint32_t driver_vgpr_budget(const struct compilation *compilation);
void driver_enforce_budgets(const struct compilation *compilation);
/* After a budget has failed, finds out what the module does need, and adds that to the
 * context's message. Unlike the others, this one always returns. */
void driver_explain_budget(const struct compilation *failed);

const struct spv2gcn_kernel *driver_describe_kernel(const struct compilation *compilation);
/* Each fills in its share of the kernel. */
void driver_describe_mix(const struct compilation *compilation, struct spv2gcn_kernel *out);
void driver_describe_pipeline(const struct compilation *compilation, struct spv2gcn_kernel *out);
void driver_describe_launch(const struct compilation *compilation, struct spv2gcn_kernel *out);

/* A VkDescriptorType and what the IR calls it. The table is indexed by Vulkan's number. */
struct driver_descriptor_type {
    const char *name;
    enum ir_descriptor_type type;
    bool dynamic;
};

enum { DRIVER_DESCRIPTOR_TYPE_COUNT = 11 };
extern const struct driver_descriptor_type driver_descriptor_types[DRIVER_DESCRIPTOR_TYPE_COUNT];

#endif
