/* Restates the state that a shader was compiled for, given or assumed, in the public types. Given
 * back as the options' pipeline, it leads to the same code. */
#include <stdlib.h>

#include "driver/compilation.h"

static uint32_t vulkan_descriptor_type(const struct ir_binding *binding)
{
    uint32_t number = 0;
    while (driver_descriptor_types[number].type != binding->type ||
           driver_descriptor_types[number].dynamic != binding->dynamic)
        number++;
    return number;
}

static void describe_bindings(struct arena *arena, const struct ir_interface *interface,
                              struct spv2gcn_kernel *out)
{
    out->binding_count = interface->bindings.count;
    struct spv2gcn_binding *bindings = ARENA_RAW(arena, struct spv2gcn_binding, out->binding_count);
    for (size_t i = 0; i < out->binding_count; i++) {
        const struct ir_binding *binding = &interface->bindings.items[i];
        uint32_t base = binding->dynamic ? ir_dynamic_descriptors_offset(interface) : 0;
        bindings[i] = (struct spv2gcn_binding){
            .set = binding->set,
            .binding = binding->binding,
            .count = binding->count,
            .offset_bytes = base + binding->offset_bytes,
            .stride_bytes = binding->stride_bytes,
            .type = driver_descriptor_types[vulkan_descriptor_type(binding)].name,
        };
    }
    out->bindings = bindings;
}

static void describe_layout(struct arena *arena, const struct ir_interface *interface,
                            struct spv2gcn_pipeline *out)
{
    struct spv2gcn_set_layout *sets =
        ARENA_NEW(arena, struct spv2gcn_set_layout, interface->set_count);
    struct spv2gcn_layout_binding *bindings =
        ARENA_RAW(arena, struct spv2gcn_layout_binding, interface->bindings.count);
    for (uint32_t i = 0; i < interface->bindings.count; i++) {
        const struct ir_binding *binding = &interface->bindings.items[i];
        bindings[i] = (struct spv2gcn_layout_binding){
            binding->binding, vulkan_descriptor_type(binding), binding->count};
        if (!sets[binding->set].binding_count++)
            sets[binding->set].bindings = &bindings[i];
    }
    struct spv2gcn_push_constant_range *range =
        ARENA_RAW(arena, struct spv2gcn_push_constant_range, 1);
    *range = (struct spv2gcn_push_constant_range){0, interface->push_constant_bytes};

    out->parts |= SPV2GCN_SET_LAYOUTS | SPV2GCN_PUSH_CONSTANT_RANGES;
    out->set_layouts = sets;
    out->set_layout_count = interface->set_count;
    out->push_constant_ranges = range;
    out->push_constant_range_count = range->size_bytes ? 1 : 0;
}

static void describe_vertex_input(struct arena *arena, const struct ir_graphics *graphics,
                                  struct spv2gcn_pipeline *out)
{
    struct spv2gcn_vertex_binding *bindings =
        ARENA_RAW(arena, struct spv2gcn_vertex_binding, graphics->vertex_bindings.count);
    for (uint32_t i = 0; i < graphics->vertex_bindings.count; i++) {
        struct ir_vertex_binding binding = graphics->vertex_bindings.items[i];
        uint32_t divisor = binding.divisor ? binding.divisor : SPV2GCN_DIVISOR_NEVER;
        bindings[i] = (struct spv2gcn_vertex_binding){binding.binding, binding.stride_bytes,
                                                      binding.per_instance,
                                                      binding.per_instance ? divisor : 1};
    }
    struct spv2gcn_vertex_attribute *attributes =
        ARENA_RAW(arena, struct spv2gcn_vertex_attribute, graphics->attributes.count);
    for (uint32_t i = 0; i < graphics->attributes.count; i++) {
        struct ir_vertex_attribute attribute = graphics->attributes.items[i];
        attributes[i] = (struct spv2gcn_vertex_attribute){attribute.location, attribute.binding,
                                                          attribute.format, attribute.offset_bytes};
    }
    out->parts |= SPV2GCN_VERTEX_INPUT;
    out->vertex_bindings = bindings;
    out->vertex_binding_count = graphics->vertex_bindings.count;
    out->vertex_attributes = attributes;
    out->vertex_attribute_count = graphics->attributes.count;
}

static void describe_fragment_output(struct arena *arena, const struct ir_graphics *graphics,
                                     struct spv2gcn_pipeline *out)
{
    struct spv2gcn_color_attachment *attachments =
        ARENA_RAW(arena, struct spv2gcn_color_attachment, IR_MAX_COLOR_TARGETS);
    for (uint32_t i = 0; i < IR_MAX_COLOR_TARGETS; i++) {
        struct ir_color_target target = graphics->color_targets[i];
        attachments[i] = (struct spv2gcn_color_attachment){target.format, target.write_mask};
        if (target.format)
            out->color_attachment_count = i + 1;
    }
    out->parts |= SPV2GCN_COLOR_ATTACHMENTS;
    out->color_attachments = attachments;
    out->sample_count = graphics->sample_count;
}

static int compare_constants(const void *left, const void *right)
{
    const struct spv2gcn_constant *a = left, *b = right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->bits != b->bits)
        return a->bits < b->bits ? -1 : 1;
    return a->type != b->type ? (int)a->type - (int)b->type : (int)a->width - (int)b->width;
}

static void describe_constants(struct arena *arena, const struct ir_interface *interface,
                               struct spv2gcn_kernel *out)
{
    static const enum spv2gcn_constant_type types[] = {
        [IR_SCALAR_BOOL] = SPV2GCN_BOOL,
        [IR_SCALAR_UNSIGNED] = SPV2GCN_UNSIGNED,
        [IR_SCALAR_SIGNED] = SPV2GCN_SIGNED,
        [IR_SCALAR_FLOAT] = SPV2GCN_FLOAT,
    };
    out->constant_count = interface->specializations.count;
    struct spv2gcn_constant *constants =
        ARENA_RAW(arena, struct spv2gcn_constant, out->constant_count);
    for (size_t i = 0; i < out->constant_count; i++) {
        const struct ir_specialization *constant = &interface->specializations.items[i];
        constants[i] = (struct spv2gcn_constant){constant->id, types[constant->kind],
                                                 constant->bits, constant->value};
    }
    if (out->constant_count > 1)
        qsort(constants, out->constant_count, sizeof *constants, compare_constants);
    out->constants = constants;
}

void driver_describe_pipeline(const struct compilation *compilation, struct spv2gcn_kernel *out)
{
    struct arena *arena = &compilation->context->shader;
    const struct ir_interface *interface = &compilation->module->interface;
    struct spv2gcn_pipeline *pipeline = ARENA_NEW(arena, struct spv2gcn_pipeline, 1);
    pipeline->struct_size = sizeof *pipeline;
    describe_layout(arena, interface, pipeline);
    if (interface->stage == IR_STAGE_VERTEX) {
        describe_vertex_input(arena, &interface->graphics, pipeline);
        pipeline->export_primitive_id = compilation->pipeline.export_primitive_id;
    }
    if (interface->stage == IR_STAGE_FRAGMENT)
        describe_fragment_output(arena, &interface->graphics, pipeline);
    if (interface->stage != IR_STAGE_COMPUTE)
        pipeline->view_mask = interface->graphics.view_mask;
    out->pipeline = pipeline;
    describe_bindings(arena, interface, out);
    describe_constants(arena, interface, out);
}
