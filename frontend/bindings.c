/* Loads launch arguments, and descriptors from where layout.c has put them. */
#include "frontend/emit.h"
#include "frontend/pointer.h"

struct pointer spv_binding_pointer(const struct reader *r, const struct global *global)
{
    const struct id *id = global->id;
    spv_check_binding(r, global);
    return (struct pointer){
        .pointee = id->type->element,
        .residence = is_array(id->type->element) ? IN_DESCRIPTOR_ARRAY : IN_MEMORY,
        .space = IR_SPACE_BUFFER,
        .align_bytes = 4,
        .explicit_layout = true,
        .read_only = global->declared.type == IR_DESCRIPTOR_UNIFORM_BUFFER,
        .unshared = spv_is_unshared(global),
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

/* Without the capability an index must be dynamically uniform. With it, tools disagree on which id
 * they decorate, so divergence analysis decides. */
ir_value spv_descriptor_index(struct reader *r, ir_value index)
{
    index = spv_resize(r, index, IR_B32, false);
    uint64_t known;
    if (r->features & FEATURE_NON_UNIFORM || is_constant(r, index, &known))
        return index;
    return op1(r, IR_read_first, index);
}

ir_value spv_load_from_set(struct reader *r, const struct ir_binding *binding, ir_value element,
                           uint32_t part_bytes, uint32_t dwords)
{
    struct ir_access access = {
        .space = binding->dynamic ? IR_SPACE_ARGUMENT : IR_SPACE_CONSTANT,
        .flags = IR_INVARIANT,
        .align_bytes = 16,
        .offset_bytes = (int32_t)(binding->offset_bytes + part_bytes),
    };
    uint64_t known = 0;
    if (!element || (is_constant(r, element, &known) &&
                     known < (uint64_t)binding->count * binding->stride_bytes)) {
        access.flags |= IR_DEREFERENCEABLE;
        access.offset_bytes += (int32_t)known;
        element = 0;
    }
    ir_value table = 0;
    if (binding->dynamic)
        access.offset_bytes += (int32_t)ir_dynamic_descriptors_offset(&r->module->interface);
    else
        table = spv_load_argument(r, IR_B64, 8 * binding->set);
    return ir_load(r->builder, &access, IR_B32, dwords, table, element);
}

ir_value spv_load_descriptor(struct reader *r, const struct pointer *pointer)
{
    if (!pointer->binding)
        return spv_chosen_descriptor(r, pointer->base);
    if (pointer->base)
        return spv_load_from_set(r, pointer->binding, pointer->base, 0, 4);
    struct memo *memo = &r->descriptors[pointer->binding - r->module->interface.bindings.items];
    ir_value known = spv_recall(r, memo);
    return known ? known : spv_remember(r, memo, spv_load_from_set(r, pointer->binding, 0, 0, 4));
}
