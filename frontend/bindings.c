/* Lays out the descriptor tables and the push constants as docs/abi.md says, and loads from them.
 */
#include <stdlib.h>

#include "frontend/emit.h"
#include "frontend/pointer.h"

enum {
    MAX_SETS = 32,
    MAX_TABLE_BYTES = 1 << 30,
    MAX_PUSH_CONSTANT_BYTES = 4096,
    RUNTIME_ARRAY_DESCRIPTORS = 1024,
};

static const uint8_t descriptor_bytes[] = {
    [IR_DESCRIPTOR_UNIFORM_BUFFER] = 16,
    [IR_DESCRIPTOR_STORAGE_BUFFER] = 16,
    [IR_DESCRIPTOR_SAMPLER] = 16,
    [IR_DESCRIPTOR_SAMPLED_IMAGE] = 32,
    [IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = 48,
    [IR_DESCRIPTOR_STORAGE_IMAGE] = 32,
    [IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = 16,
    [IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = 16,
};

struct declaration {
    struct ir_binding binding;
    struct global *global;
};

static enum ir_descriptor_type descriptor_type(const struct reader *r, const struct id *variable)
{
    const struct type *type = variable->type->element;
    if (is_array(type))
        type = type->element;
    if (variable->type->storage_class == SpvStorageClassUniformConstant) {
        spv_require(r, type->kind == TYPE_OPAQUE, "the variable is not an image or a sampler");
        return type->descriptor;
    }
    spv_require(r, type->kind == TYPE_STRUCT, "a buffer must be a struct or an array of structs");
    bool is_storage = variable->type->storage_class == SpvStorageClassStorageBuffer ||
                      type->decorated & DECORATED_BUFFER_BLOCK;
    return is_storage ? IR_DESCRIPTOR_STORAGE_BUFFER : IR_DESCRIPTOR_UNIFORM_BUFFER;
}

static struct declaration declare(const struct reader *r, struct global *global)
{
    const struct id *id = global->id;
    const struct type *type = id->type->element;
    struct ir_binding binding = {.type = descriptor_type(r, id), .count = 1};
    spv_require(r, spv_decoration(r, id, SpvDecorationBinding, &binding.binding),
                "the variable has no Binding");
    spv_decoration(r, id, SpvDecorationDescriptorSet, &binding.set);
    if (binding.set >= MAX_SETS)
        spv_unsupported(r, "descriptor set %u is beyond the limit of %u sets", binding.set,
                        MAX_SETS);
    if (is_array(type))
        binding.count = type->length ? type->length : RUNTIME_ARRAY_DESCRIPTORS;
    binding.stride_bytes = descriptor_bytes[binding.type];
    return (struct declaration){binding, global};
}

static int compare_declarations(const void *left, const void *right)
{
    const struct declaration *a = left, *b = right;
    if (a->binding.set != b->binding.set)
        return a->binding.set < b->binding.set ? -1 : 1;
    if (a->binding.binding != b->binding.binding)
        return a->binding.binding < b->binding.binding ? -1 : 1;
    return a->global->position < b->global->position ? -1 : 1;
}

/* Variables may share a binding. It then has room for the largest. */
static void merge_declarations(struct reader *r, const struct declaration *sorted, uint32_t count)
{
    struct ir_interface *interface = &r->module->interface;
    interface->bindings.items = ARENA_RAW(&r->context->shader, struct ir_binding, count);
    interface->bindings.capacity = count;
    struct ir_binding *binding = NULL;
    struct global *first = NULL;
    for (const struct declaration *next = sorted; next < sorted + count; next++) {
        if (first && binding->set == next->binding.set &&
            binding->binding == next->binding.binding) {
            binding->count = max_u32(binding->count, next->binding.count);
            binding->stride_bytes = max_u32(binding->stride_bytes, next->binding.stride_bytes);
            first->shares_binding = next->global->shares_binding = true;
        } else {
            binding = &interface->bindings.items[interface->bindings.count++];
            *binding = next->binding;
            first = next->global;
            first->object = r->module->objects.count;
            VECTOR_PUSH(&r->context->shader, r->module->objects,
                        (struct ir_object){.space = IR_SPACE_BUFFER});
        }
        next->global->binding = binding;
        next->global->object = first->object;
        if (next->global->id->decorated & DECORATED_ALIASED)
            r->module->objects.items[first->object].may_alias = true;
    }
}

static void place_bindings(struct reader *r)
{
    struct ir_interface *interface = &r->module->interface;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < interface->bindings.count; i++) {
        struct ir_binding *binding = &interface->bindings.items[i];
        if (binding->set >= interface->set_count) {
            interface->set_count = binding->set + 1;
            offset = 0;
        }
        binding->offset_bytes = (uint32_t)offset;
        offset += (uint64_t)binding->count * binding->stride_bytes;
        if (offset > MAX_TABLE_BYTES)
            fail(r->context, FAILURE_UNSUPPORTED, "set %u has too many descriptors", binding->set);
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
    struct declaration *declarations = ARENA_RAW(r->arena, struct declaration, r->globals.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->globals.count; i++) {
        struct global *global = r->globals.items[i];
        r->position = global->position;
        switch (global->id->type->storage_class) {
        case SpvStorageClassUniform:
        case SpvStorageClassUniformConstant:
        case SpvStorageClassStorageBuffer: declarations[count++] = declare(r, global); break;
        case SpvStorageClassPushConstant:
            declare_push_constants(r, global->id->type->element);
            break;
        default: break;
        }
    }
    qsort(declarations, count, sizeof *declarations, compare_declarations);
    merge_declarations(r, declarations, count);
    place_bindings(r);
}

struct pointer spv_binding_pointer(const struct reader *r, const struct global *global)
{
    const struct id *id = global->id;
    return (struct pointer){
        .pointee = id->type->element,
        .residence = is_array(id->type->element) ? IN_DESCRIPTOR_ARRAY : IN_MEMORY,
        .space = IR_SPACE_BUFFER,
        .align_bytes = 4,
        .explicit_layout = true,
        .read_only = descriptor_type(r, id) == IR_DESCRIPTOR_UNIFORM_BUFFER,
        .unshared = !global->shares_binding && !(id->decorated & DECORATED_ALIASED),
        .decorated = id->decorated,
        .object = global->object,
        .binding = global->binding,
    };
}

ir_value spv_load_argument(struct reader *r, enum ir_type type, uint32_t offset_bytes)
{
    struct ir_access access = {
        .space = IR_SPACE_ARGUMENT,
        .flags = IR_INVARIANT | IR_DEREFERENCEABLE,
        .align_bytes = (uint8_t)(1U << lowest_bit(offset_bytes | 16)),
        .offset_bytes = (int32_t)offset_bytes,
    };
    return ir_load(r->builder, &access, type, 1, 0, 0);
}

ir_value spv_load_descriptor(struct reader *r, const struct pointer *pointer)
{
    struct ir_access access = {
        .space = IR_SPACE_CONSTANT,
        .flags = IR_INVARIANT,
        .align_bytes = 16,
        .offset_bytes = (int32_t)pointer->binding->offset_bytes,
    };
    ir_value offset = pointer->base;
    uint64_t known = 0;
    if (!offset || (is_constant(r, offset, &known) &&
                    known < (uint64_t)pointer->binding->count * pointer->binding->stride_bytes)) {
        access.flags |= IR_DEREFERENCEABLE;
        access.offset_bytes += (int32_t)known;
        offset = 0;
    }
    ir_value table = spv_load_argument(r, IR_B64, 8 * pointer->binding->set);
    return ir_load(r->builder, &access, IR_B32, 4, table, offset);
}
