/* SPIR-V words to IR. The reader checks for itself all that the compiler relies on, and leaves
 * through fail() on input that is invalid or not supported. */
#ifndef FRONTEND_FRONTEND_H
#define FRONTEND_FRONTEND_H

#include "ir/ir.h"
#include "ir/pipeline.h"

enum frontend_memory_model {
    FRONTEND_MEMORY_MODEL_AUTO,    /* follow the module */
    FRONTEND_MEMORY_MODEL_VULKAN,  /* a GLSL450 module's accesses are untagged, so uncached */
    FRONTEND_MEMORY_MODEL_GLSL450, /* ignore the private and non-private tags */
};

/* `value` is read as the constant's type asks: true, false, an integer (decimal or 0x) or a float.
 * A float constant takes 0x... without an exponent as its bits. */
struct frontend_specialization {
    uint32_t id;
    const char *value;
};

struct frontend_options {
    const char *entry_name; /* NULL if the module has one entry point */
    const struct frontend_specialization *specializations;
    size_t specialization_count;
    enum frontend_memory_model memory_model;
    const struct ir_pipeline *pipeline; /* or NULL */
    uint32_t wave_size, shuffle_reach;
    uint32_t fragment_wave_size, fragment_shuffle_reach; /* for that stage, unless 0 */
    uint32_t max_vgprs;                                  /* the user's budget, or 0 */
    struct ir_abilities abilities;
    bool optimize;
    bool robust;      /* as robustBufferAccess2 and robustImageAccess2 */
    bool debug_lines; /* record the module's files and each instruction's position */
};

/* Takes either byte order. The module lives in context->shader and does not point into `words`. */
struct ir_module *frontend_read(struct context *context, const uint32_t *words, size_t count,
                                const struct frontend_options *options);

/* The name of each SPIR-V capability that a target supports in turn, then NULL. Without
 * `abilities`, of each that any does. */
const char *frontend_capability(const struct ir_abilities *abilities, size_t index);

#endif
