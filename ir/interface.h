/* What a shader needs from whoever launches it. docs/abi.md gives the layout rules. */
#ifndef IR_INTERFACE_H
#define IR_INTERFACE_H

#include <stdbool.h>

#include "ir/stage.h"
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
    IR_DESCRIPTOR_INPUT_ATTACHMENT,
};

struct ir_binding {
    uint32_t set, binding, count;
    enum ir_descriptor_type type;
    uint32_t offset_bytes, stride_bytes; /* in the set's table */
    /* A dynamic buffer takes no room in its set. Its descriptors are among the launch arguments,
     * and offset_bytes counts from ir_dynamic_descriptors_offset(). */
    bool dynamic;
};

/* The hardware has one mode for 32-bit floats and one for 16- and 64-bit floats together. */
struct ir_float_mode {
    bool keep_denormals, round_toward_zero;
    bool flush_is_optional; /* the shader names no denormal mode, so x * 1 may become x */
};

/* SPIR-V's storage classes, as far as a function's effects tell them apart. */
enum ir_storage_class {
    IR_CLASS_INPUT,
    IR_CLASS_OUTPUT,
    IR_CLASS_PRIVATE,
    IR_CLASS_WORKGROUP,
    IR_CLASS_PUSH_CONSTANT,
    IR_CLASS_UNIFORM,
    IR_CLASS_STORAGE_BUFFER,
    IR_CLASS_PHYSICAL_STORAGE_BUFFER,
    IR_CLASS_IMAGE,
    IR_CLASS_COUNT
};

/* A function of the module as SPIR-V has it, inlined or not, for --info and --emit ir. The front
 * end derives it from the body; the passes use ir_function.effects. */
struct ir_function_summary {
    const char *name;
    bool reads, writes; /* anything at all: Const does neither, and Pure only reads */
    bool always_inline, never_inline;
    uint16_t classes_read, classes_written;       /* a bit for each ir_storage_class */
    uint32_t parameters_read, parameters_written; /* a bit for each pointer parameter */
    bool convergent, may_terminate;
    bool called; /* it is a real call, not inlined */
};

enum ir_scalar_kind { IR_SCALAR_BOOL, IR_SCALAR_UNSIGNED, IR_SCALAR_SIGNED, IR_SCALAR_FLOAT };

/* A specialization constant and the value that it got, for --info. */
struct ir_specialization {
    uint32_t id;
    uint8_t kind, bits;
    uint64_t value;
};

struct ir_interface {
    const char *entry_name;
    enum ir_stage stage;
    uint32_t workgroup_size[3]; /* {wave size, 1, 1} in graphics stages */
    struct ir_float_mode float32, float16_64;
    VECTOR(struct ir_binding) bindings; /* by set, then binding */
    VECTOR(struct ir_function_summary) functions;
    VECTOR(struct ir_specialization) specializations;
    struct ir_graphics graphics;
    /* The launch arguments are the sets' addresses, the push constants, the dispatch's size and
     * base, and the descriptors of the dynamic buffers. */
    uint32_t set_count, push_constant_bytes, dynamic_descriptor_count;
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

static inline uint32_t ir_dynamic_descriptors_offset(const struct ir_interface *interface)
{
    return (ir_base_workgroup_offset(interface) + 12 + 15) & ~15U;
}

static inline uint32_t ir_argument_bytes(const struct ir_interface *interface)
{
    if (!interface->dynamic_descriptor_count)
        return ir_base_workgroup_offset(interface) + 12;
    return ir_dynamic_descriptors_offset(interface) + 16 * interface->dynamic_descriptor_count;
}

#endif
