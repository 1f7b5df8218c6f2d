/* The spelling of every fact in the IR's text form. */
#include "ir/text/fields.h"

const char *const ir_type_names[] = {"void", "bool", "b8", "b16", "b32", "b64", NULL};

static const char *const stages[] = {"compute", "vertex", "fragment", NULL};
static const char *const descriptor_types[] = {
    "uniform_buffer",       "storage_buffer",         "sampler",
    "sampled_image",        "combined_image_sampler", "storage_image",
    "uniform_texel_buffer", "storage_texel_buffer",   NULL};
static const char *const spaces[] = {"",       "argument",  "constant", "buffer",
                                     "global", "workgroup", "private",  NULL};
static const char *const privacies[] = {"private", "non_private", "untagged", NULL};
static const char *const scopes[] = {"", "subgroup", "workgroup", "device", NULL};
static const char *const atomic_ops[] = {"",     "exchange", "compare_exchange",
                                         "add",  "sub",      "smin",
                                         "umin", "smax",     "umax",
                                         "and",  "or",       "xor",
                                         NULL};
static const char *const loop_hints[] = {"", "unroll", "dont_unroll", NULL};

_Static_assert(ARRAY_LENGTH(atomic_ops) == IR_ATOMIC_OP_COUNT + 1, "every atomic has a name");

#define MEMBER(record, member) offsetof(struct record, member), sizeof(((struct record *)0)->member)
#define BIT(name, record, member, bit) {name, MEMBER(record, member), IR_FIELD_FLAG, bit, NULL}
#define FLAG(name, record, member) BIT(name, record, member, 1)
#define UNSIGNED(name, record, member) {name, MEMBER(record, member), IR_FIELD_UNSIGNED, 0, NULL}
#define SIGNED(name, record, member) {name, MEMBER(record, member), IR_FIELD_SIGNED, 0, NULL}
#define CHOICE(name, record, member, words) \
    {name, MEMBER(record, member), IR_FIELD_CHOICE, 0, words}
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
    FLAG("optimize", ir_module, optimize),
    FLAG("keep_denormals32", ir_module, interface.float32.keep_denormals),
    FLAG("flush_is_optional32", ir_module, interface.float32.flush_is_optional),
    FLAG("round_toward_zero32", ir_module, interface.float32.round_toward_zero),
    FLAG("keep_denormals16_64", ir_module, interface.float16_64.keep_denormals),
    FLAG("flush_is_optional16_64", ir_module, interface.float16_64.flush_is_optional),
    FLAG("round_toward_zero16_64", ir_module, interface.float16_64.round_toward_zero),
    {0},
};

const struct ir_field ir_binding_fields[] = {
    CHOICE("type", ir_binding, type, descriptor_types),
    UNSIGNED("set", ir_binding, set),
    UNSIGNED("binding", ir_binding, binding),
    UNSIGNED("count", ir_binding, count),
    UNSIGNED("offset", ir_binding, offset_bytes),
    UNSIGNED("stride", ir_binding, stride_bytes),
    {0},
};

const struct ir_field ir_object_fields[] = {
    CHOICE("space", ir_object, space, spaces),
    UNSIGNED("size", ir_object, size_bytes),
    UNSIGNED("align", ir_object, align_bytes),
    FLAG("may_alias", ir_object, may_alias),
    {0},
};

const struct ir_field ir_summary_fields[] = {
    STRING("name", ir_function_summary, name),
    FLAG("reads", ir_function_summary, reads),
    FLAG("writes", ir_function_summary, writes),
    FLAG("always_inline", ir_function_summary, always_inline),
    FLAG("never_inline", ir_function_summary, never_inline),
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
    UNSIGNED("object", ir_access, object),
    SIGNED("offset", ir_access, offset_bytes),
    UNSIGNED("align", ir_access, align_bytes),
    {0},
};

uint32_t ir_read_field(const void *record, const struct ir_field *field)
{
    const uint8_t *member = (const uint8_t *)record + field->offset_bytes;
    uint32_t value = *member;
    if (field->size_bytes == sizeof value)
        memcpy(&value, member, sizeof value);
    return value;
}

void ir_write_field(void *record, const struct ir_field *field, uint32_t value)
{
    uint8_t *member = (uint8_t *)record + field->offset_bytes;
    if (field->size_bytes == sizeof value)
        memcpy(member, &value, sizeof value);
    else
        *member = (uint8_t)value;
}

enum ir_aux_kind ir_aux_kind(enum ir_op op)
{
    switch (op) {
    case IR_extract:
    case IR_local_id:
    case IR_workgroup_id:
    case IR_quad_swizzle: return IR_AUX_NUMBER;
    case IR_reduce:
    case IR_inclusive_scan:
    case IR_exclusive_scan: return IR_AUX_REDUCTION;
    default: return ir_ops[op].properties & (IR_READS | IR_WRITES) ? IR_AUX_ACCESS : IR_AUX_NONE;
    }
}
