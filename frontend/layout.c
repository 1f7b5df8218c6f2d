/* Lays out the descriptor tables and the push constants as docs/descriptors.md says: by the
 * pipeline's layout if there is one, or else by what the module declares. */
#include <stdlib.h>

#include "frontend/pointer.h"

enum {
    MAX_SETS = 32,
    MAX_TABLE_BYTES = 1 << 30,
    MAX_PUSH_CONSTANT_BYTES = 4096,
    RUNTIME_ARRAY_DESCRIPTORS = 1024,
};

static const struct {
    uint8_t bytes;
    char name[23];
} descriptors[] = {
    [IR_DESCRIPTOR_UNIFORM_BUFFER] = {16, "UNIFORM_BUFFER"},
    [IR_DESCRIPTOR_STORAGE_BUFFER] = {16, "STORAGE_BUFFER"},
    [IR_DESCRIPTOR_SAMPLER] = {16, "SAMPLER"},
    [IR_DESCRIPTOR_SAMPLED_IMAGE] = {32, "SAMPLED_IMAGE"},
    [IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = {48, "COMBINED_IMAGE_SAMPLER"},
    [IR_DESCRIPTOR_STORAGE_IMAGE] = {32, "STORAGE_IMAGE"},
    [IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = {16, "UNIFORM_TEXEL_BUFFER"},
    [IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = {16, "STORAGE_TEXEL_BUFFER"},
    [IR_DESCRIPTOR_INPUT_ATTACHMENT] = {32, "INPUT_ATTACHMENT"},
};

static enum ir_descriptor_type descriptor_type(const struct reader *r, const struct id *variable)
{
    const struct type *type = variable->type->element;
    if (variable->type->storage_class == SpvStorageClassUniformConstant) {
        type = spv_innermost(type);
        spv_require(r, type->kind == TYPE_OPAQUE, "the variable is not an image or a sampler");
        return type->descriptor;
    }
    if (is_array(type))
        type = type->element;
    spv_require(r, type->kind == TYPE_STRUCT, "a buffer must be a struct or an array of structs");
    bool is_storage = variable->type->storage_class == SpvStorageClassStorageBuffer ||
                      type->decorated & DECORATED_BUFFER_BLOCK;
    return is_storage ? IR_DESCRIPTOR_STORAGE_BUFFER : IR_DESCRIPTOR_UNIFORM_BUFFER;
}

static void declare(const struct reader *r, struct global *global)
{
    const struct id *id = global->id;
    struct ir_layout_binding *declared = &global->declared;
    declared->type = descriptor_type(r, id);
    declared->count = spv_element_count(id->type->element);
    spv_require(r, spv_decoration(r, id, SpvDecorationBinding, &declared->binding),
                "the variable has no Binding");
    spv_decoration(r, id, SpvDecorationDescriptorSet, &declared->set);
    if (declared->set >= MAX_SETS)
        spv_unsupported(r, "descriptor set %u is beyond the limit of %u sets", declared->set,
                        MAX_SETS);
}

static uint64_t place_key(uint32_t set, uint32_t binding)
{
    return (uint64_t)set << 32 | binding;
}

static uint64_t key_of(const struct global *global)
{
    return place_key(global->declared.set, global->declared.binding);
}

static int compare_globals(const void *left, const void *right)
{
    const struct global *a = *(struct global *const *)left, *b = *(struct global *const *)right;
    if (key_of(a) != key_of(b))
        return key_of(a) < key_of(b) ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static bool is_in_combined(enum ir_descriptor_type type)
{
    return type == IR_DESCRIPTOR_SAMPLER || type == IR_DESCRIPTOR_SAMPLED_IMAGE ||
           type == IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
}

/* Variables may share a binding, which then has room for the largest. An image and a sampler that
 * do, as HLSL's often do, make a combined one. Otherwise one that is used gives the type. */
static void widen(struct ir_binding *binding, const struct global *global)
{
    enum ir_descriptor_type type = global->declared.type;
    uint32_t count = global->declared.count ? global->declared.count : RUNTIME_ARRAY_DESCRIPTORS;
    if (binding->count && binding->type != type && is_in_combined(binding->type) &&
        is_in_combined(type))
        binding->type = IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    else if (!binding->count || global->id->uses)
        binding->type = type;
    binding->count = max_u32(binding->count, count);
    binding->stride_bytes = max_u32(binding->stride_bytes, descriptors[type].bytes);
    binding->stride_bytes = max_u32(binding->stride_bytes, descriptors[binding->type].bytes);
}

static void assume_bindings(struct reader *r, struct global *const *sorted, uint32_t count)
{
    struct ir_interface *interface = &r->module->interface;
    interface->bindings.items = ARENA_RAW(&r->context->shader, struct ir_binding, count);
    interface->bindings.capacity = count;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_layout_binding *declared = &sorted[i]->declared;
        if (!i || key_of(sorted[i - 1]) != key_of(sorted[i]))
            interface->bindings.items[interface->bindings.count++] =
                (struct ir_binding){.set = declared->set, .binding = declared->binding};
        widen(&interface->bindings.items[interface->bindings.count - 1], sorted[i]);
        interface->set_count = declared->set + 1;
    }
}

static void copy_bindings(struct reader *r)
{
    const struct ir_pipeline *pipeline = r->pipeline;
    r->module->interface.set_count = pipeline->set_count;
    for (uint32_t i = 0; i < pipeline->bindings.count; i++) {
        const struct ir_layout_binding *given = &pipeline->bindings.items[i];
        VECTOR_PUSH(&r->context->shader, r->module->interface.bindings,
                    (struct ir_binding){.set = given->set,
                                        .binding = given->binding,
                                        .count = given->count,
                                        .type = given->type,
                                        .stride_bytes = descriptors[given->type].bytes,
                                        .dynamic = given->dynamic});
    }
}

static void place_bindings(struct reader *r)
{
    struct ir_interface *interface = &r->module->interface;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < interface->bindings.count; i++) {
        struct ir_binding *binding = &interface->bindings.items[i];
        if (i && binding[-1].set != binding->set)
            offset = 0;
        if (binding->dynamic) {
            binding->offset_bytes = interface->dynamic_descriptor_count * binding->stride_bytes;
            interface->dynamic_descriptor_count += binding->count;
            continue;
        }
        binding->offset_bytes = (uint32_t)offset;
        offset += (uint64_t)binding->count * binding->stride_bytes;
        if (offset > MAX_TABLE_BYTES)
            fail(r->context, FAILURE_UNSUPPORTED, "set %u has too many descriptors", binding->set);
    }
}

static enum ir_space space_of(const struct global *global)
{
    bool is_handle = global->id->type->storage_class == SpvStorageClassUniformConstant;
    return is_handle ? IR_SPACE_IMAGE : IR_SPACE_BUFFER;
}

/* Through the variable itself, or through whatever it may alias. */
static bool could_be_written(const struct global *global)
{
    const struct id *id = global->id;
    const struct type *block = spv_innermost(id->type->element);
    bool has_writable_part = block->kind != TYPE_STRUCT;
    for (uint32_t i = 0; block->kind == TYPE_STRUCT && i < block->length; i++)
        has_writable_part |= !(block->members[i].decorated & DECORATED_NON_WRITABLE);
    return id->decorated & DECORATED_ALIASED ||
           (has_writable_part && !(id->decorated & DECORATED_NON_WRITABLE));
}

/* The variables of a binding are one object. */
static void attach_variables(struct reader *r, struct global *const *sorted, uint32_t count)
{
    const struct ir_interface *interface = &r->module->interface;
    const struct ir_binding *bindings = interface->bindings.items;
    struct global *first = NULL;
    for (uint32_t i = 0, at = 0; i < count; i++) {
        struct global *global = sorted[i];
        uint64_t key = key_of(global);
        while (at < interface->bindings.count &&
               place_key(bindings[at].set, bindings[at].binding) < key)
            at++;
        if (at < interface->bindings.count &&
            place_key(bindings[at].set, bindings[at].binding) == key)
            global->binding = &bindings[at];
        if (first && key_of(first) == key) {
            first->has_writable_sharer |=
                could_be_written(global) || (!first->first_sharer && could_be_written(first));
            first->first_sharer = global->first_sharer = first;
            global->object = space_of(first) == space_of(global) ? first->object : 0;
        } else {
            first = global;
            global->object = spv_new_object(r, space_of(global), 0);
        }
        if (global->id->decorated & DECORATED_ALIASED)
            r->module->objects.items[first->object].may_alias = true;
    }
}

static void declare_push_constants(struct reader *r, const struct type *type)
{
    spv_require(r, type->kind == TYPE_STRUCT, "push constants must be a struct");
    if (type->extent > MAX_PUSH_CONSTANT_BYTES)
        spv_unsupported(r, "more than %u bytes of push constants are not supported",
                        MAX_PUSH_CONSTANT_BYTES);
    uint32_t *bytes = &r->module->interface.push_constant_bytes;
    *bytes = max_u32(*bytes, round_up(type->extent, 4));
}

void spv_lay_out_bindings(struct reader *r)
{
    struct global **bound = ARENA_RAW(r->arena, struct global *, r->globals.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->globals.count; i++) {
        struct global *global = r->globals.items[i];
        r->position = global->position;
        switch (global->id->type->storage_class) {
        case SpvStorageClassUniform:
        case SpvStorageClassUniformConstant:
        case SpvStorageClassStorageBuffer: declare(r, bound[count++] = global); break;
        case SpvStorageClassPushConstant:
            declare_push_constants(r, global->id->type->element);
            break;
        default: break;
        }
    }
    qsort((void *)bound, count, sizeof(struct global *), compare_globals);
    const struct ir_pipeline *pipeline = r->pipeline;
    if (pipeline->has_push_constants)
        r->module->interface.push_constant_bytes = pipeline->push_constant_bytes;
    if (pipeline->has_set_layouts)
        copy_bindings(r);
    else
        assume_bindings(r, bound, count);
    place_bindings(r);
    attach_variables(r, bound, count);
    r->descriptors = ARENA_NEW(r->arena, struct memo, r->module->interface.bindings.count);
}

void spv_check_binding(const struct reader *r, const struct global *global)
{
    const struct ir_layout_binding *declared = &global->declared;
    const struct ir_binding *given = global->binding;
    if (!r->pipeline->has_set_layouts)
        return;
    if (declared->set >= r->module->interface.set_count)
        fail(r->context, FAILURE_USAGE, "setLayouts has no set %u, which the shader uses",
             declared->set);
    if (!given || !given->count)
        fail(r->context, FAILURE_USAGE, "setLayouts[%u] has no binding %u, which the shader uses",
             declared->set, declared->binding);
    if (given->type != declared->type &&
        !(given->type == IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER && is_in_combined(declared->type)))
        fail(r->context, FAILURE_USAGE,
             "setLayouts[%u] binding %u has the descriptorType %s%s, but the shader needs %s",
             given->set, given->binding, descriptors[given->type].name,
             given->dynamic ? "_DYNAMIC" : "", descriptors[declared->type].name);
    if (given->count < declared->count)
        fail(r->context, FAILURE_USAGE,
             "setLayouts[%u] binding %u has a descriptorCount of %u, but the shader needs %u",
             given->set, given->binding, given->count, declared->count);
}

void spv_check_push_constants(const struct reader *r, int64_t end_bytes)
{
    const struct ir_interface *interface = &r->module->interface;
    int64_t needed = end_bytes - ir_push_constants_offset(interface);
    if (r->pipeline->has_push_constants && needed > interface->push_constant_bytes)
        fail(r->context, FAILURE_USAGE,
             "pushConstantRanges end at byte %u, but the shader reads up to byte %lld",
             interface->push_constant_bytes, (long long)needed);
}
