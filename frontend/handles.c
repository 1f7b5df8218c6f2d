/* Makes the handles of images and samplers, and loads their descriptors; see image.h. */
#include "frontend/emit.h"
#include "frontend/image.h"

/* A handle's first scalar is the variable's number, with the decorations met on the way above. */
enum {
    DECORATIONS_SHIFT = 24,
    VARIABLE_MASK = (1 << DECORATIONS_SHIFT) - 1,
    KEPT_DECORATIONS = DECORATED_COHERENT | DECORATED_VOLATILE,
    IMAGE_DESCRIPTOR_BYTES = 32,
};

struct pointer spv_handle_pointer(const struct reader *r, const struct global *global)
{
    spv_check_binding(r, global);
    return (struct pointer){.pointee = global->id->type->element,
                            .residence = IN_HANDLES,
                            .read_only = true,
                            .global = global};
}

void spv_step_in_handles(struct reader *r, struct pointer *pointer, ir_value index)
{
    pointer->pointee = pointer->pointee->element;
    uint32_t stride = pointer->global->binding->stride_bytes * spv_element_count(pointer->pointee);
    ir_value bytes = op_int(r, IR_imul, spv_descriptor_index(r, index), stride);
    pointer->base = pointer->base ? op2(r, IR_iadd, pointer->base, bytes) : bytes;
}

void spv_load_handles(struct reader *r, const struct pointer *pointer, ir_value *values)
{
    const struct global *global = pointer->global;
    uint32_t decorations = pointer->decorated & KEPT_DECORATIONS;
    ir_value variable = u32(r, global->index | decorations << DECORATIONS_SHIFT);
    ir_value first = pointer->base ? pointer->base : u32(r, 0);
    uint32_t element_scalars = spv_innermost(pointer->pointee)->scalar_count;
    for (uint32_t i = 0; i < pointer->pointee->scalar_count; i += HANDLE_SCALARS) {
        uint64_t element = i / element_scalars;
        values[i] = variable;
        values[i + 1] =
            element ? op_int(r, IR_iadd, first, element * global->binding->stride_bytes) : first;
    }
}

/* What a handle is used as. */
struct role {
    enum opaque part;
    uint32_t dwords;
};

static bool can_play(const struct global *global, struct role role)
{
    if (global->id->type->storage_class != SpvStorageClassUniformConstant || !global->binding)
        return false;
    const struct type *type = spv_innermost(global->id->type->element);
    return type->opaque & role.part &&
           (role.part == OPAQUE_SAMPLER || (type->image.dim == SpvDimBuffer) == (role.dwords == 4));
}

/* A variable that is only a sampler may still be bound to a combined descriptor. */
static uint32_t part_offset(const struct global *global, struct role role)
{
    bool combined = global->binding->type == IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    return role.part == OPAQUE_SAMPLER && combined ? IMAGE_DESCRIPTOR_BYTES : 0;
}

static struct resource known_resource(struct reader *r, const struct global *global,
                                      ir_value element, struct role role)
{
    uint64_t known;
    bool is_fixed = is_constant(r, element, &known);
    /* A callee's values count as divergent, whatever its caller knew. */
    bool may_differ = r->features & FEATURE_NON_UNIFORM || r->routine;
    return (struct resource){
        .descriptor =
            spv_load_from_set(r, global->binding, element, part_offset(global, role), role.dwords),
        .texels = {.object = global->object,
                   .unshared = spv_is_unshared(global),
                   .decorated = global->id->decorated},
        .flags = !is_array(global->id->type->element) ? IR_DEREFERENCEABLE
                 : may_differ && !is_fixed            ? IR_NON_UNIFORM
                                                      : 0,
    };
}

/* The variable is chosen at run time, so any that could be meant is a candidate. */
static struct resource chosen_resource(struct reader *r, const ir_value *handle, struct role role)
{
    ir_value variable = op_int(r, IR_and, handle[0], VARIABLE_MASK), table = 0, offset = 0;
    spv_spend(r, min_u32(r->globals.count, MAX_VALUE_SCALARS));
    for (uint32_t i = 0; i < r->globals.count; i++) {
        const struct global *global = r->globals.items[i];
        if (!global->id->uses || !can_play(global, role))
            continue;
        ir_value its_table = spv_load_argument(r, IR_B64, 8 * global->binding->set);
        ir_value its_offset = u32(r, global->binding->offset_bytes + part_offset(global, role));
        ir_value is_meant = op_int(r, IR_ieq, variable, i);
        table = table ? choose(r, is_meant, its_table, table) : its_table;
        offset = offset ? choose(r, is_meant, its_offset, offset) : its_offset;
    }
    spv_require(r, table, "the image or sampler comes from no variable");
    struct ir_access access = {
        .space = IR_SPACE_CONSTANT, .flags = IR_INVARIANT, .align_bytes = 16};
    offset = op2(r, IR_iadd, offset, handle[1]);
    return (struct resource){
        .descriptor = ir_load(r->builder, &access, IR_B32, role.dwords, table, offset),
        .texels = {.decorated = r->all_decorated & KEPT_DECORATIONS},
        .flags = IR_NON_UNIFORM,
    };
}

static struct resource resource_of(struct reader *r, const ir_value *handle, struct role role)
{
    uint64_t known = VARIABLE_MASK;
    is_constant(r, handle[0], &known);
    uint32_t index = known & VARIABLE_MASK;
    if (index >= r->globals.count || !can_play(r->globals.items[index], role))
        return chosen_resource(r, handle, role);
    struct resource resource = known_resource(r, r->globals.items[index], handle[1], role);
    resource.texels.decorated |= known >> DECORATIONS_SHIFT & KEPT_DECORATIONS;
    return resource;
}

struct resource spv_image_resource(struct reader *r, const struct type *type,
                                   const ir_value *handle)
{
    struct role role = {OPAQUE_IMAGE, type->image.dim == SpvDimBuffer ? 4 : 8};
    struct resource resource = resource_of(r, handle, role);
    resource.texels.space = IR_SPACE_IMAGE;
    resource.texels.read_only = !type->image.is_storage;
    return resource;
}

struct resource spv_sampler_resource(struct reader *r, const ir_value *handle)
{
    return resource_of(r, handle, (struct role){OPAQUE_SAMPLER, 4});
}

static const ir_value *handle_operand(struct reader *r, uint32_t operand, unsigned parts)
{
    struct id *id = spv_usable(r, r->operands[operand]);
    if (id->type->kind != TYPE_OPAQUE || (id->type->opaque & parts) != parts)
        spv_invalid(r, "%%%u has the wrong type", r->operands[operand]);
    const ir_value *scalars = spv_scalars_of(r, id);
    return parts == OPAQUE_SAMPLER ? scalars + id->type->scalar_count - HANDLE_SCALARS : scalars;
}

void spv_read_sampled_image(struct reader *r)
{
    spv_require(r, r->result_type->opaque == OPAQUE_COMBINED, "the result has the wrong type");
    ir_value *values = spv_define(r);
    memcpy(values, handle_operand(r, 0, OPAQUE_IMAGE), HANDLE_SCALARS * sizeof *values);
    memcpy(values + HANDLE_SCALARS, handle_operand(r, 1, OPAQUE_SAMPLER),
           HANDLE_SCALARS * sizeof *values);
}

void spv_read_image_of_sampled(struct reader *r)
{
    spv_require(r, r->result_type->opaque == OPAQUE_IMAGE, "the result has the wrong type");
    spv_define_as(r, handle_operand(r, 0, OPAQUE_COMBINED));
}
