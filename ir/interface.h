/* What a shader needs from whoever launches it. docs/abi.md gives the layout rules. */
#ifndef IR_INTERFACE_H
#define IR_INTERFACE_H

#include <stdbool.h>

#include "support/arena.h"

enum ir_stage { IR_STAGE_COMPUTE, IR_STAGE_VERTEX, IR_STAGE_FRAGMENT };

enum ir_descriptor_type {
    IR_DESCRIPTOR_UNIFORM_BUFFER,
    IR_DESCRIPTOR_STORAGE_BUFFER,
    IR_DESCRIPTOR_SAMPLER,
    IR_DESCRIPTOR_SAMPLED_IMAGE,
    IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
    IR_DESCRIPTOR_STORAGE_IMAGE,
    IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
    IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
};

struct ir_binding {
    uint32_t set, binding, count;
    enum ir_descriptor_type type;
    uint32_t offset_bytes, stride_bytes; /* in the set's table */
};

/* The hardware has one mode for 32-bit floats and one for 16- and 64-bit floats together. */
struct ir_float_mode {
    bool keep_denormals, round_toward_zero;
    bool flush_is_optional; /* the shader names no denormal mode, so x * 1 may become x */
};

/* A function of the module, for --info. */
struct ir_function_summary {
    const char *name;
    bool reads, writes;
    bool always_inline, never_inline;
};

struct ir_interface {
    const char *entry_name;
    enum ir_stage stage;
    uint32_t workgroup_size[3];
    struct ir_float_mode float32, float16_64;
    VECTOR(struct ir_binding) bindings; /* by set, then binding */
    VECTOR(struct ir_function_summary) functions;
    /* The launch arguments are the sets' addresses, then these three. */
    uint32_t set_count, push_constant_bytes;
};

static inline uint32_t ir_push_constants_offset(const struct ir_interface *interface)
{
    return 8 * interface->set_count;
}

static inline uint32_t ir_num_workgroups_offset(const struct ir_interface *interface)
{
    return ir_push_constants_offset(interface) + interface->push_constant_bytes;
}

static inline uint32_t ir_base_workgroup_offset(const struct ir_interface *interface)
{
    return ir_num_workgroups_offset(interface) + 12;
}

#endif
