/* Writes the state that a kernel was compiled for in the form that --pipeline reads. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/json.h"
#include "driver/cli/pipeline_file.h"
#include "driver/cli/vulkan_names.h"

static void put_name(json_t *object, const char *key, const struct vulkan_enum *enumeration,
                     uint32_t value)
{
    put_string(object, key, vulkan_name_of(enumeration, value));
}

static json_t *set_layouts(const struct spv2gcn_pipeline *state)
{
    json_t *layouts = json_array();
    for (size_t set = 0; set < state->set_layout_count; set++) {
        json_t *bindings = json_array();
        for (size_t i = 0; i < state->set_layouts[set].binding_count; i++) {
            const struct spv2gcn_layout_binding *binding = &state->set_layouts[set].bindings[i];
            json_t *object = append_object(bindings);
            put_number(object, "binding", binding->binding);
            put_name(object, "descriptorType", &vulkan_descriptor_types, binding->descriptor_type);
            put_number(object, "descriptorCount", binding->descriptor_count);
        }
        put(append_object(layouts), "bindings", bindings);
    }
    return layouts;
}

static json_t *push_constant_ranges(const struct spv2gcn_pipeline *state)
{
    json_t *array = json_array();
    for (size_t i = 0; i < state->push_constant_range_count; i++) {
        json_t *object = append_object(array);
        put_number(object, "offset", state->push_constant_ranges[i].offset_bytes);
        put_number(object, "size", state->push_constant_ranges[i].size_bytes);
    }
    return array;
}

static json_t *vertex_bindings(const struct spv2gcn_pipeline *state)
{
    json_t *array = json_array();
    for (size_t i = 0; i < state->vertex_binding_count; i++) {
        const struct spv2gcn_vertex_binding *binding = &state->vertex_bindings[i];
        json_t *object = append_object(array);
        put_number(object, "binding", binding->binding);
        put_number(object, "stride", binding->stride_bytes);
        put_name(object, "inputRate", &vulkan_input_rates, binding->input_rate);
        if (binding->input_rate)
            put_number(object, "divisor",
                       binding->divisor == SPV2GCN_DIVISOR_NEVER ? 0 : binding->divisor);
    }
    return array;
}

static json_t *vertex_attributes(const struct spv2gcn_pipeline *state)
{
    json_t *array = json_array();
    for (size_t i = 0; i < state->vertex_attribute_count; i++) {
        const struct spv2gcn_vertex_attribute *attribute = &state->vertex_attributes[i];
        json_t *object = append_object(array);
        put_number(object, "location", attribute->location);
        put_number(object, "binding", attribute->binding);
        put_name(object, "format", &vulkan_formats, attribute->format);
        put_number(object, "offset", attribute->offset_bytes);
    }
    return array;
}

static json_t *color_attachments(const struct spv2gcn_pipeline *state)
{
    json_t *array = json_array();
    for (size_t i = 0; i < state->color_attachment_count; i++) {
        const struct spv2gcn_color_attachment *attachment = &state->color_attachments[i];
        json_t *mask = json_array();
        for (const struct vulkan_name *flag = vulkan_color_components.names; flag->name; flag++)
            if (attachment->write_mask & flag->value)
                append(mask, json_string(flag->name));
        json_t *object = append_object(array);
        put_name(object, "format", &vulkan_formats, attachment->format);
        put(object, "colorWriteMask", mask);
    }
    return array;
}

static char *bits_text(const struct spv2gcn_constant *constant)
{
    return format_string("0x%0*" PRIx64, (int)constant->width / 4, constant->bits);
}

/* The fewest digits that give the same float again. A NaN or a half is shown as its bits. */
static char *float_text(const struct spv2gcn_constant *constant)
{
    bool is_single = constant->width == 32;
    uint32_t single_bits = (uint32_t)constant->bits;
    float single;
    double value;
    memcpy(&single, &single_bits, sizeof single);
    memcpy(&value, &constant->bits, sizeof value);
    value = is_single ? single : value;
    if (constant->width < 32 || isnan(value))
        return bits_text(constant);
    for (int digits = 6;; digits++) {
        char *text = format_string("%.*g", digits, value);
        double again = strtod(text, NULL);
        if ((is_single ? (float)again : again) == value)
            return text;
        free(text);
    }
}

/* The text that --spec takes: JSON's numbers lack infinities and 64-bit integers. */
static char *constant_text(const struct spv2gcn_constant *constant)
{
    if (constant->type == SPV2GCN_BOOL)
        return format_string("%s", constant->bits ? "true" : "false");
    if (constant->type == SPV2GCN_FLOAT)
        return float_text(constant);
    uint64_t sign = (uint64_t)1 << (constant->width - 1);
    if (constant->type == SPV2GCN_SIGNED && constant->bits & sign)
        return format_string("-%" PRIu64, sign - (constant->bits & (sign - 1)));
    return format_string("%" PRIu64, constant->bits);
}

/* The value for `count` constants with one id, or NULL if their defaults differ: any one value
 * would then change the code. */
static char *shared_text(const struct spv2gcn_options *options,
                         const struct spv2gcn_constant *constants, size_t count)
{
    for (size_t i = 0; i < options->specialization_count; i++)
        if (options->specializations[i].id == constants->id)
            return format_string("%s", options->specializations[i].value);
    for (size_t i = 1; i < count; i++)
        if (constants[i].bits != constants->bits || constants[i].type != constants->type ||
            constants[i].width != constants->width)
            return NULL;
    return constant_text(constants);
}

static json_t *specializations(const struct spv2gcn_options *options,
                               const struct spv2gcn_kernel *kernel)
{
    const struct spv2gcn_constant *constants = kernel->constants;
    json_t *array = json_array();
    for (size_t first = 0, end = 0; first < kernel->constant_count; first = end) {
        while (end < kernel->constant_count && constants[end].id == constants[first].id)
            end++;
        char *text = shared_text(options, &constants[first], end - first);
        if (!text)
            continue;
        json_t *object = append_object(array);
        put_number(object, "constantID", constants[first].id);
        put_string(object, "value", text);
        free(text);
    }
    return array;
}

static json_t *functions(const struct spv2gcn_options *options)
{
    json_t *array = json_array();
    for (size_t i = 0; i < options->clause_limit_count; i++) {
        json_t *object = append_object(array);
        put_string(object, "name", options->clause_limits[i].function);
        put_number(object, "maxMemoryClause", options->clause_limits[i].max_memory_clause);
    }
    return array;
}

json_t *pipeline_file_of(const struct spv2gcn_options *options, const struct spv2gcn_kernel *kernel)
{
    const struct spv2gcn_pipeline *state = kernel->pipeline;
    json_t *object = json_object();
    put_number(object, "schema", PIPELINE_SCHEMA);
    put(object, "setLayouts", set_layouts(state));
    put(object, "pushConstantRanges", push_constant_ranges(state));
    if (state->parts & SPV2GCN_VERTEX_INPUT) {
        put(object, "vertexBindingDescriptions", vertex_bindings(state));
        put(object, "vertexAttributeDescriptions", vertex_attributes(state));
        put(object, "exportPrimitiveId", json_boolean(state->export_primitive_id));
    }
    if (state->parts & SPV2GCN_COLOR_ATTACHMENTS)
        put(object, "colorAttachments", color_attachments(state));
    if (state->sample_count)
        put_name(object, "rasterizationSamples", &vulkan_sample_counts, state->sample_count);
    if (strcmp(kernel->stage, "compute") != 0)
        put_number(object, "viewMask", state->view_mask);
    put(object, "specializationConstants", specializations(options, kernel));
    put_number(object, "requiredSubgroupSize", kernel->wave_size);
    put_number(object, "maxMemoryClause",
               options->max_memory_clause ? options->max_memory_clause
                                          : SPV2GCN_DEFAULT_MEMORY_CLAUSE);
    put(object, "functions", functions(options));
    return object;
}
