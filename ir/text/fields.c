/* The spelling of every fact in the IR's text form. */
#include "ir/text/fields.h"

const char *const ir_type_names[] = {"void", "bool", "b8", "b16", "b32", "b64", NULL};

const char *const ir_component_names[] = {"x", "y", "z", "w", NULL};

static const char *const stages[] = {"compute", "vertex", "fragment", NULL};
static const char *const descriptor_types[] = {"uniform_buffer",
                                               "storage_buffer",
                                               "sampler",
                                               "sampled_image",
                                               "combined_image_sampler",
                                               "storage_image",
                                               "uniform_texel_buffer",
                                               "storage_texel_buffer",
                                               "input_attachment",
                                               NULL};
static const char *const spaces[] = {"",          "argument", "constant", "buffer", "global",
                                     "workgroup", "private",  "image",    NULL};
static const char *const privacies[] = {"private", "non_private", "untagged", NULL};
static const char *const scopes[] = {"", "subgroup", "workgroup", "device", NULL};
static const char *const atomic_ops[] = {"",     "exchange", "compare_exchange",
                                         "add",  "sub",      "smin",
                                         "umin", "smax",     "umax",
                                         "and",  "or",       "xor",
                                         "fadd", "fmin",     "fmax",
                                         NULL};
static const char *const loop_hints[] = {"", "unroll", "dont_unroll", NULL};
static const char *const image_actions[] = {
    "",           "sample",       "gather",        "fetch", "query_lod",
    "query_size", "query_levels", "query_samples", NULL};
static const char *const dimensions[] = {"", "2d", "3d", "cube", "buffer", NULL};
static const char *const image_operands[] = {"offset",    "bias",        "reference",
                                             "gradients", "coordinates", "sample_index",
                                             "lod",       "min_lod",     NULL};
static const char *const classes[] = {
    "input",         "output",  "private",        "workgroup",
    "push_constant", "uniform", "storage_buffer", "physical_storage_buffer",
    "image",         NULL};
static const char *const depth_layouts[] = {"", "greater", "less", "unchanged", NULL};
static const char *const interpolations[] = {"smooth", "flat", "per_vertex", NULL};
static const char *const draw_values[] = {"base_vertex", "base_instance", "draw_index",
                                          "view_index", NULL};
static const char *const lane_values[] = {"vertex_id",
                                          "instance_id",
                                          "vertex_index",
                                          "instance_index",
                                          "perspective_sample_i",
                                          "perspective_sample_j",
                                          "perspective_center_i",
                                          "perspective_center_j",
                                          "perspective_centroid_i",
                                          "perspective_centroid_j",
                                          "linear_sample_i",
                                          "linear_sample_j",
                                          "linear_center_i",
                                          "linear_center_j",
                                          "linear_centroid_i",
                                          "linear_centroid_j",
                                          "frag_coord_x",
                                          "frag_coord_y",
                                          "frag_coord_z",
                                          "frag_coord_w",
                                          "front_facing",
                                          "covered",
                                          "sample_index",
                                          "sample_coverage",
                                          "layer",
                                          "shading_rate",
                                          "vertex_rotation",
                                          NULL};

_Static_assert(ARRAY_LENGTH(spaces) == IR_SPACE_COUNT + 1, "every space has a name");
_Static_assert(ARRAY_LENGTH(classes) == IR_CLASS_COUNT + 1, "every class has a name");
_Static_assert(ARRAY_LENGTH(lane_values) == IR_LANE_VALUE_COUNT + 1, "every value has a name");
_Static_assert(ARRAY_LENGTH(atomic_ops) == IR_ATOMIC_OP_COUNT + 1, "every atomic has a name");

#define MEMBER(record, member) offsetof(struct record, member), sizeof(((struct record *)0)->member)
#define BIT(name, record, member, bit) {name, MEMBER(record, member), IR_FIELD_FLAG, bit, NULL}
#define FLAG(name, record, member) BIT(name, record, member, 1)
#define UNSIGNED(name, record, member) {name, MEMBER(record, member), IR_FIELD_UNSIGNED, 0, NULL}
#define SIGNED(name, record, member) {name, MEMBER(record, member), IR_FIELD_SIGNED, 0, NULL}
#define CHOICE(name, record, member, words) \
    {name, MEMBER(record, member), IR_FIELD_CHOICE, 0, words}
#define SET(name, record, member, words) {name, MEMBER(record, member), IR_FIELD_SET, 0, words}
#define STRING(name, record, member) {name, MEMBER(record, member), IR_FIELD_STRING, 0, NULL}

const struct ir_field ir_module_fields[] = {
    STRING("entry", ir_module, interface.entry_name),
    CHOICE("stage", ir_module, interface.stage, stages),
    UNSIGNED("size_x", ir_module, interface.workgroup_size[0]),
    UNSIGNED("size_y", ir_module, interface.workgroup_size[1]),
    UNSIGNED("size_z", ir_module, interface.workgroup_size[2]),
    UNSIGNED("wave", ir_module, wave_size),
    UNSIGNED("shuffle_reach", ir_module, shuffle_reach),
    UNSIGNED("sets", ir_module, interface.set_count),
    UNSIGNED("push_constant_bytes", ir_module, interface.push_constant_bytes),
    UNSIGNED("dynamic_descriptors", ir_module, interface.dynamic_descriptor_count),
    FLAG("optimize", ir_module, optimize),
    FLAG("robust", ir_module, robust),
    FLAG("packed_math", ir_module, has_packed_math),
    FLAG("realtime_clock", ir_module, has_realtime_clock),
    SET("atomic_fadd", ir_module, float_atomics.add, spaces),
    SET("atomic_fmin_fmax", ir_module, float_atomics.min_max, spaces),
    FLAG("keep_denormals32", ir_module, interface.float32.keep_denormals),
    FLAG("flush_is_optional32", ir_module, interface.float32.flush_is_optional),
    FLAG("round_toward_zero32", ir_module, interface.float32.round_toward_zero),
    FLAG("keep_denormals16_64", ir_module, interface.float16_64.keep_denormals),
    FLAG("flush_is_optional16_64", ir_module, interface.float16_64.flush_is_optional),
    FLAG("round_toward_zero16_64", ir_module, interface.float16_64.round_toward_zero),
    UNSIGNED("sample_count", ir_module, interface.graphics.sample_count),
    UNSIGNED("view_mask", ir_module, interface.graphics.view_mask),
    UNSIGNED("clip_distances", ir_module, interface.graphics.clip_distances),
    UNSIGNED("cull_distances", ir_module, interface.graphics.cull_distances),
    CHOICE("depth_layout", ir_module, interface.graphics.depth_layout, depth_layouts),
    FLAG("early_fragment_tests", ir_module, interface.graphics.early_fragment_tests),
    FLAG("post_depth_coverage", ir_module, interface.graphics.post_depth_coverage),
    FLAG("runs_per_sample", ir_module, interface.graphics.runs_per_sample),
    FLAG("writes_memory", ir_module, interface.graphics.writes_memory),
    FLAG("needs_full_quads", ir_module, interface.graphics.needs_full_quads),
    {0},
};

const struct ir_field ir_binding_fields[] = {
    CHOICE("type", ir_binding, type, descriptor_types),
    UNSIGNED("set", ir_binding, set),
    UNSIGNED("binding", ir_binding, binding),
    UNSIGNED("count", ir_binding, count),
    UNSIGNED("offset", ir_binding, offset_bytes),
    UNSIGNED("stride", ir_binding, stride_bytes),
    FLAG("dynamic", ir_binding, dynamic),
    {0},
};

const struct ir_field ir_attribute_fields[] = {
    UNSIGNED("location", ir_vertex_attribute, location),
    UNSIGNED("binding", ir_vertex_attribute, binding),
    UNSIGNED("format", ir_vertex_attribute, format),
    UNSIGNED("offset", ir_vertex_attribute, offset_bytes),
    {0},
};

const struct ir_field ir_vertex_binding_fields[] = {
    UNSIGNED("binding", ir_vertex_binding, binding),
    UNSIGNED("stride", ir_vertex_binding, stride_bytes),
    FLAG("per_instance", ir_vertex_binding, per_instance),
    UNSIGNED("divisor", ir_vertex_binding, divisor),
    {0},
};

const struct ir_field ir_color_target_fields[] = {
    UNSIGNED("format", ir_color_target, format),
    SET("writes", ir_color_target, write_mask, ir_component_names),
    {0},
};

/* The record is one item of ir_graphics.interpolation. */
const struct ir_field ir_input_fields[] = {
    {"interpolation", 0, 1, IR_FIELD_CHOICE, 0, interpolations},
    {0},
};

const struct ir_field ir_object_fields[] = {
    CHOICE("space", ir_object, space, spaces), UNSIGNED("size", ir_object, size_bytes),
    UNSIGNED("align", ir_object, align_bytes), FLAG("may_alias", ir_object, may_alias),
    UNSIGNED("frame", ir_object, frame),       {0},
};

const struct ir_field ir_summary_fields[] = {
    STRING("name", ir_function_summary, name),
    FLAG("reads", ir_function_summary, reads),
    FLAG("writes", ir_function_summary, writes),
    FLAG("always_inline", ir_function_summary, always_inline),
    FLAG("never_inline", ir_function_summary, never_inline),
    SET("classes_read", ir_function_summary, classes_read, classes),
    SET("classes_written", ir_function_summary, classes_written, classes),
    UNSIGNED("parameters_read", ir_function_summary, parameters_read),
    UNSIGNED("parameters_written", ir_function_summary, parameters_written),
    FLAG("convergent", ir_function_summary, convergent),
    FLAG("may_terminate", ir_function_summary, may_terminate),
    FLAG("called", ir_function_summary, called),
    {0},
};

const struct ir_field ir_function_fields[] = {
    STRING("name", ir_function, name),
    UNSIGNED("frame", ir_function, frame),
    UNSIGNED("parameters", ir_function, parameter_count),
    UNSIGNED("results", ir_function, result_count),
    UNSIGNED("max_memory_clause", ir_function, max_memory_clause),
    {0},
};

const struct ir_field ir_effects_fields[] = {
    SET("reads", ir_effects, reads.spaces, spaces),
    SET("writes", ir_effects, writes.spaces, spaces),
    FLAG("convergent", ir_effects, convergent),
    FLAG("synchronizes", ir_effects, synchronizes),
    FLAG("sees_others", ir_effects, sees_others),
    FLAG("may_fault", ir_effects, may_fault),
    {0},
};

const struct ir_field ir_block_fields[] = {
    CHOICE("hint", ir_block, loop_hint, loop_hints),
    FLAG("gathers", ir_block, gathers),
    FLAG("divergent_exit", ir_block, divergent_exit),
    FLAG("divergent_branch", ir_block, divergent_branch),
    UNSIGNED("next_gather", ir_block, next_gather),
    {0},
};

const struct ir_field ir_inst_fields[] = {
    BIT("exact", ir_inst, flags, IR_EXACT),
    BIT("keep_specials", ir_inst, flags, IR_KEEP_SPECIALS),
    BIT("divergent", ir_inst, flags, IR_DIVERGENT),
    {0},
};

const struct ir_field ir_access_fields[] = {
    CHOICE("space", ir_access, space, spaces),
    CHOICE("action", ir_access, image.action, image_actions),
    CHOICE("dimension", ir_access, image.dimension, dimensions),
    FLAG("arrayed", ir_access, image.arrayed),
    FLAG("multisampled", ir_access, image.multisampled),
    SET("operands", ir_access, image.operands, image_operands),
    SET("channels", ir_access, image.channels, ir_component_names),
    FLAG("sparse", ir_access, image.sparse),
    FLAG("integer", ir_access, image.integer),
    CHOICE("privacy", ir_access, privacy, privacies),
    CHOICE("op", ir_access, atomic_op, atomic_ops),
    CHOICE("scope", ir_access, scope, scopes),
    BIT("acquire", ir_access, ordering, IR_ACQUIRE),
    BIT("release", ir_access, ordering, IR_RELEASE),
    BIT("orders_buffers", ir_access, storage, IR_STORAGE_BUFFER),
    BIT("orders_workgroup", ir_access, storage, IR_STORAGE_WORKGROUP),
    BIT("orders_images", ir_access, storage, IR_STORAGE_IMAGE),
    BIT("invariant", ir_access, flags, IR_INVARIANT),
    BIT("volatile", ir_access, flags, IR_VOLATILE),
    BIT("nontemporal", ir_access, flags, IR_NONTEMPORAL),
    BIT("atomic", ir_access, flags, IR_ATOMIC),
    BIT("dereferenceable", ir_access, flags, IR_DEREFERENCEABLE),
    BIT("in_bounds", ir_access, flags, IR_IN_BOUNDS),
    BIT("non_uniform", ir_access, flags, IR_NON_UNIFORM),
    UNSIGNED("object", ir_access, object),
    SIGNED("offset", ir_access, offset_bytes),
    UNSIGNED("align", ir_access, align_bytes),
    {0},
};

uint32_t ir_read_field(const void *record, const struct ir_field *field)
{
    const uint8_t *member = (const uint8_t *)record + field->offset_bytes;
    uint16_t half = *member;
    if (field->size_bytes == sizeof half)
        memcpy(&half, member, sizeof half);
    uint32_t value = half;
    if (field->size_bytes == sizeof value)
        memcpy(&value, member, sizeof value);
    return value;
}

void ir_write_field(void *record, const struct ir_field *field, uint32_t value)
{
    uint8_t *member = (uint8_t *)record + field->offset_bytes;
    uint16_t half = (uint16_t)value;
    if (field->size_bytes == sizeof value)
        memcpy(member, &value, sizeof value);
    else if (field->size_bytes == sizeof half)
        memcpy(member, &half, sizeof half);
    else
        *member = (uint8_t)value;
}

const char *const *ir_aux_words(enum ir_op op)
{
    return op == IR_draw_value ? draw_values : lane_values;
}

enum ir_aux_kind ir_aux_kind(enum ir_op op)
{
    switch (op) {
    case IR_extract:
    case IR_local_id:
    case IR_workgroup_id:
    case IR_table_address:
    case IR_attribute:
    case IR_parameter:
    case IR_clock:
    case IR_quad_swizzle: return IR_AUX_NUMBER;
    case IR_draw_value:
    case IR_lane_value: return IR_AUX_WORD;
    case IR_interpolate:
    case IR_output: return IR_AUX_PLACE;
    case IR_vertex_input: return IR_AUX_VERTEX;
    case IR_call: return IR_AUX_CALLEE;
    case IR_reduce:
    case IR_inclusive_scan:
    case IR_exclusive_scan: return IR_AUX_REDUCTION;
    default: return ir_ops[op].properties & (IR_READS | IR_WRITES) ? IR_AUX_ACCESS : IR_AUX_NONE;
    }
}
