/* Checks the caller's pipeline state in itself, and restates it for the front end. Messages name
 * places as the JSON form does, which docs/pipeline.md describes. */
#include <stdlib.h>

#include "driver/compilation.h"
#include "ir/formats.h"

enum {
    MAX_SETS = 32,
    MAX_DYNAMIC_DESCRIPTORS = 256,
    MAX_PUSH_CONSTANT_BYTES = 4096,
    MAX_VERTEX_INPUTS = 32,      /* both locations and bindings */
    MAX_VERTEX_STRIDE = 0x3fff,  /* the field of a buffer descriptor */
    MAX_VERTEX_OFFSET = 1 << 30, /* keeps the sum with any channel's offset positive */
    MAX_SAMPLES = 8,
    MAX_VULKAN_SAMPLES = 64,
    INPUT_RATE_INSTANCE = 1,
    ALL_CHANNELS = 15,
    KNOWN_PARTS = SPV2GCN_SET_LAYOUTS | SPV2GCN_PUSH_CONSTANT_RANGES | SPV2GCN_VERTEX_INPUT |
                  SPV2GCN_COLOR_ATTACHMENTS,
};

const struct driver_descriptor_type driver_descriptor_types[DRIVER_DESCRIPTOR_TYPE_COUNT] = {
    {"sampler", IR_DESCRIPTOR_SAMPLER, false},
    {"combined_image_sampler", IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, false},
    {"sampled_image", IR_DESCRIPTOR_SAMPLED_IMAGE, false},
    {"storage_image", IR_DESCRIPTOR_STORAGE_IMAGE, false},
    {"uniform_texel_buffer", IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER, false},
    {"storage_texel_buffer", IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER, false},
    {"uniform_buffer", IR_DESCRIPTOR_UNIFORM_BUFFER, false},
    {"storage_buffer", IR_DESCRIPTOR_STORAGE_BUFFER, false},
    {"uniform_buffer_dynamic", IR_DESCRIPTOR_UNIFORM_BUFFER, true},
    {"storage_buffer_dynamic", IR_DESCRIPTOR_STORAGE_BUFFER, true},
    {"input_attachment", IR_DESCRIPTOR_INPUT_ATTACHMENT, false},
};

static void check_list(struct context *context, const char *name, bool is_given, const void *items,
                       size_t count)
{
    if (count && !is_given)
        fail(context, FAILURE_USAGE, "%s: the pipeline's `parts` leaves this list out", name);
    if (count && !items)
        fail(context, FAILURE_USAGE, "%s: the list is NULL", name);
}

static void check_limit(struct context *context, const char *list, size_t index, const char *field,
                        uint32_t value, uint32_t limit)
{
    if (value > limit)
        fail(context, FAILURE_UNSUPPORTED, "%s[%zu].%s: %u is beyond the limit of %u", list, index,
             field, value, limit);
}

static void check_format(struct context *context, const char *list, size_t index, uint32_t format)
{
    if (!ir_find_format(format))
        fail(context, FAILURE_USAGE, "%s[%zu].format: %u is not an uncompressed colour format",
             list, index, format);
}

static int compare_bindings(const void *left, const void *right)
{
    const struct ir_layout_binding *a = left, *b = right;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static void sort_set(struct context *context, struct ir_layout_binding *bindings, size_t count)
{
    qsort(bindings, count, sizeof *bindings, compare_bindings);
    for (size_t i = 1; i < count; i++)
        if (bindings[i].binding == bindings[i - 1].binding)
            fail(context, FAILURE_USAGE, "setLayouts[%u].bindings: binding %u is listed twice",
                 bindings[i].set, bindings[i].binding);
}

static void accept_set(struct context *context, uint32_t set,
                       const struct spv2gcn_set_layout *layout, struct ir_pipeline *pipeline)
{
    uint32_t first = pipeline->bindings.count;
    check_list(context, "setLayouts[].bindings", true, layout->bindings, layout->binding_count);
    for (size_t i = 0; i < layout->binding_count; i++) {
        const struct spv2gcn_layout_binding *given = &layout->bindings[i];
        if (given->descriptor_type >= DRIVER_DESCRIPTOR_TYPE_COUNT)
            fail(context, FAILURE_UNSUPPORTED,
                 "setLayouts[%u].bindings[%zu].descriptorType: type %u is not supported", set, i,
                 given->descriptor_type);
        const struct driver_descriptor_type *type =
            &driver_descriptor_types[given->descriptor_type];
        VECTOR_PUSH(&context->shader, pipeline->bindings,
                    (struct ir_layout_binding){.set = set,
                                               .binding = given->binding,
                                               .type = type->type,
                                               .dynamic = type->dynamic,
                                               .count = given->descriptor_count});
    }
    if (layout->binding_count)
        sort_set(context, pipeline->bindings.items + first, layout->binding_count);
}

static void accept_set_layouts(struct context *context, const struct spv2gcn_pipeline *given,
                               struct ir_pipeline *pipeline)
{
    pipeline->has_set_layouts = given->parts & SPV2GCN_SET_LAYOUTS;
    check_list(context, "setLayouts", pipeline->has_set_layouts, given->set_layouts,
               given->set_layout_count);
    if (given->set_layout_count > MAX_SETS)
        fail(context, FAILURE_UNSUPPORTED, "setLayouts: more than %u sets are not supported",
             MAX_SETS);
    pipeline->set_count = (uint32_t)given->set_layout_count;
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        accept_set(context, set, &given->set_layouts[set], pipeline);

    uint64_t dynamic_count = 0;
    for (uint32_t i = 0; i < pipeline->bindings.count; i++)
        if (pipeline->bindings.items[i].dynamic)
            dynamic_count += pipeline->bindings.items[i].count;
    if (dynamic_count > MAX_DYNAMIC_DESCRIPTORS)
        fail(context, FAILURE_UNSUPPORTED,
             "setLayouts: more than %u dynamic buffers are not supported", MAX_DYNAMIC_DESCRIPTORS);
}

/* The stages share one block, which reaches from 0 to the end of the last range. */
static void accept_push_constants(struct context *context, const struct spv2gcn_pipeline *given,
                                  struct ir_pipeline *pipeline)
{
    static const char list[] = "pushConstantRanges";
    pipeline->has_push_constants = given->parts & SPV2GCN_PUSH_CONSTANT_RANGES;
    check_list(context, list, pipeline->has_push_constants, given->push_constant_ranges,
               given->push_constant_range_count);
    for (size_t i = 0; i < given->push_constant_range_count; i++) {
        struct spv2gcn_push_constant_range range = given->push_constant_ranges[i];
        if (range.offset_bytes % 4 || range.size_bytes % 4 || !range.size_bytes)
            fail(context, FAILURE_USAGE,
                 "%s[%zu]: the offset and size must be multiples of 4, and the size not 0", list,
                 i);
        uint64_t end = (uint64_t)range.offset_bytes + range.size_bytes;
        if (end > MAX_PUSH_CONSTANT_BYTES)
            fail(context, FAILURE_UNSUPPORTED, "%s[%zu]: it ends beyond the limit of %u bytes",
                 list, i, MAX_PUSH_CONSTANT_BYTES);
        pipeline->push_constant_bytes = max_u32(pipeline->push_constant_bytes, (uint32_t)end);
    }
}

static struct ir_vertex_binding vertex_binding(const struct spv2gcn_vertex_binding *given)
{
    uint32_t divisor = given->divisor ? given->divisor : 1;
    return (struct ir_vertex_binding){
        .binding = given->binding,
        .stride_bytes = given->stride_bytes,
        .per_instance = given->input_rate == INPUT_RATE_INSTANCE,
        .divisor = divisor == SPV2GCN_DIVISOR_NEVER ? 0 : divisor,
    };
}

/* Returns a bit for each binding. */
static uint32_t accept_vertex_bindings(struct context *context,
                                       const struct spv2gcn_pipeline *given,
                                       struct ir_pipeline *pipeline)
{
    static const char list[] = "vertexBindingDescriptions";
    const struct spv2gcn_vertex_binding *by_number[MAX_VERTEX_INPUTS];
    uint32_t listed = 0;
    check_list(context, list, pipeline->has_vertex_input, given->vertex_bindings,
               given->vertex_binding_count);
    for (size_t i = 0; i < given->vertex_binding_count; i++) {
        const struct spv2gcn_vertex_binding *binding = &given->vertex_bindings[i];
        check_limit(context, list, i, "binding", binding->binding, MAX_VERTEX_INPUTS - 1);
        check_limit(context, list, i, "stride", binding->stride_bytes, MAX_VERTEX_STRIDE);
        if (listed >> binding->binding & 1)
            fail(context, FAILURE_USAGE, "%s[%zu]: binding %u is listed twice", list, i,
                 binding->binding);
        if (binding->input_rate > INPUT_RATE_INSTANCE)
            fail(context, FAILURE_USAGE, "%s[%zu].inputRate: %u is not a VkVertexInputRate", list,
                 i, binding->input_rate);
        if (binding->input_rate != INPUT_RATE_INSTANCE && binding->divisor > 1)
            fail(context, FAILURE_USAGE, "%s[%zu].divisor: it needs VK_VERTEX_INPUT_RATE_INSTANCE",
                 list, i);
        listed |= 1U << binding->binding;
        by_number[binding->binding] = binding;
    }
    for (uint32_t left = listed; left; left &= left - 1)
        VECTOR_PUSH(&context->shader, pipeline->vertex_bindings,
                    vertex_binding(by_number[lowest_bit(left)]));
    return listed;
}

static void accept_vertex_input(struct context *context, const struct spv2gcn_pipeline *given,
                                struct ir_pipeline *pipeline)
{
    static const char list[] = "vertexAttributeDescriptions";
    pipeline->has_vertex_input = given->parts & SPV2GCN_VERTEX_INPUT;
    uint32_t bindings = accept_vertex_bindings(context, given, pipeline);
    struct ir_vertex_attribute by_location[MAX_VERTEX_INPUTS];
    uint32_t listed = 0;
    check_list(context, list, pipeline->has_vertex_input, given->vertex_attributes,
               given->vertex_attribute_count);
    for (size_t i = 0; i < given->vertex_attribute_count; i++) {
        struct spv2gcn_vertex_attribute attribute = given->vertex_attributes[i];
        check_limit(context, list, i, "location", attribute.location, MAX_VERTEX_INPUTS - 1);
        check_limit(context, list, i, "offset", attribute.offset_bytes, MAX_VERTEX_OFFSET);
        check_format(context, list, i, attribute.format);
        if (listed >> attribute.location & 1)
            fail(context, FAILURE_USAGE, "%s[%zu]: location %u is listed twice", list, i,
                 attribute.location);
        if (attribute.binding >= MAX_VERTEX_INPUTS || !(bindings >> attribute.binding & 1))
            fail(context, FAILURE_USAGE,
                 "%s[%zu].binding: vertexBindingDescriptions has no binding %u", list, i,
                 attribute.binding);
        listed |= 1U << attribute.location;
        by_location[attribute.location] = (struct ir_vertex_attribute){
            attribute.location, attribute.binding, attribute.format, attribute.offset_bytes};
    }
    for (; listed; listed &= listed - 1)
        VECTOR_PUSH(&context->shader, pipeline->attributes, by_location[lowest_bit(listed)]);
}

static void accept_color_attachments(struct context *context, const struct spv2gcn_pipeline *given,
                                     struct ir_pipeline *pipeline)
{
    static const char list[] = "colorAttachments";
    pipeline->has_color_targets = given->parts & SPV2GCN_COLOR_ATTACHMENTS;
    check_list(context, list, pipeline->has_color_targets, given->color_attachments,
               given->color_attachment_count);
    if (given->color_attachment_count > IR_MAX_COLOR_TARGETS)
        fail(context, FAILURE_UNSUPPORTED, "%s: the hardware has only %u", list,
             IR_MAX_COLOR_TARGETS);
    for (size_t i = 0; i < given->color_attachment_count; i++) {
        struct spv2gcn_color_attachment attachment = given->color_attachments[i];
        if (attachment.write_mask > ALL_CHANNELS)
            fail(context, FAILURE_USAGE, "%s[%zu].colorWriteMask: %u has bits beyond R, G, B and A",
                 list, i, attachment.write_mask);
        if (attachment.format == IR_FORMAT_UNDEFINED)
            continue;
        check_format(context, list, i, attachment.format);
        pipeline->color_targets[i] =
            (struct ir_color_target){attachment.format, (uint8_t)attachment.write_mask};
    }
}

static void check_sample_count(struct context *context, uint32_t count)
{
    if (count & (count - 1) || count > MAX_VULKAN_SAMPLES)
        fail(context, FAILURE_USAGE, "rasterizationSamples: %u is not a sample count", count);
    if (count > MAX_SAMPLES)
        fail(context, FAILURE_UNSUPPORTED,
             "rasterizationSamples: more than %u samples are not supported", MAX_SAMPLES);
}

void driver_accept_pipeline(struct context *context, const struct spv2gcn_pipeline *given,
                            struct ir_pipeline *pipeline)
{
    struct spv2gcn_pipeline state = {0};
    driver_copy_struct(context, &state, sizeof state, given);
    if (state.parts & ~(uint32_t)KNOWN_PARTS)
        fail(context, FAILURE_USAGE, "unknown parts 0x%x of the pipeline",
             state.parts & ~(uint32_t)KNOWN_PARTS);
    accept_set_layouts(context, &state, pipeline);
    accept_push_constants(context, &state, pipeline);
    accept_vertex_input(context, &state, pipeline);
    accept_color_attachments(context, &state, pipeline);
    check_sample_count(context, state.sample_count);
    pipeline->sample_count = state.sample_count;
    pipeline->view_mask = state.view_mask;
    pipeline->export_primitive_id = state.export_primitive_id;
}
