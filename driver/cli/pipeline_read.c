/* Reads the file of --pipeline into the library's structs. */
#include <stdlib.h>
#include <string.h>

#include "driver/cli/command.h"
#include "driver/cli/diagnostics.h"
#include "driver/cli/input.h"
#include "driver/cli/json_node.h"
#include "driver/cli/pipeline_file.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { ALL_CHANNELS = 15 };

typedef void element_reader(struct pipeline_file *file, const struct node *element, void *out);

static void *own(struct pipeline_file *file, void *memory)
{
    size_t bytes = (file->allocation_count + 1) * sizeof *file->allocations;
    file->allocations = allocated(realloc(file->allocations, bytes));
    return file->allocations[file->allocation_count++] = allocated(memory);
}

/* Leaves room for `spare` more elements. */
static void *read_list(struct pipeline_file *file, const struct node *object, const char *key,
                       element_reader *read, size_t element_bytes, size_t spare, size_t *count)
{
    struct node list = node_member(object, key);
    *count = node_length(&list);
    char *elements = own(file, calloc(*count + spare + 1, element_bytes));
    for (size_t i = 0; i < *count; i++) {
        struct node element = node_element(&list, i);
        read(file, &element, elements + i * element_bytes);
    }
    return elements;
}

static uint32_t required_number(const struct node *object, const char *key)
{
    struct node member = node_required(object, key);
    return node_number(&member);
}

static uint32_t optional_number(const struct node *object, const char *key, uint32_t otherwise)
{
    struct node member = node_member(object, key);
    return member.value ? node_number(&member) : otherwise;
}

/* Returns 0, which the library takes for the default, if the key is left out. */
static uint32_t optional_positive(const struct node *object, const char *key)
{
    struct node member = node_member(object, key);
    return member.value ? node_positive(&member) : 0;
}

static uint32_t required_enumerator(const struct node *object, const char *key,
                                    const struct vulkan_enum *enumeration)
{
    struct node member = node_required(object, key);
    return node_enumerator(&member, enumeration);
}

static uint32_t optional_enumerator(const struct node *object, const char *key,
                                    const struct vulkan_enum *enumeration)
{
    struct node member = node_member(object, key);
    return member.value ? node_enumerator(&member, enumeration) : 0;
}

/* Every stage sees the whole layout, so these change nothing; they need only be well spelled. */
static void check_stage_flags(const struct node *object)
{
    struct node flags = node_member(object, "stageFlags");
    if (flags.value)
        node_flags(&flags, &vulkan_stages);
}

static void read_layout_binding(struct pipeline_file *file, const struct node *node, void *out)
{
    (void)file;
    struct spv2gcn_layout_binding *binding = out;
    node_check_keys(node, KEYS("binding", "descriptorType", "descriptorCount", "stageFlags"));
    binding->binding = required_number(node, "binding");
    binding->descriptor_type =
        required_enumerator(node, "descriptorType", &vulkan_descriptor_types);
    binding->descriptor_count = optional_number(node, "descriptorCount", 1);
    check_stage_flags(node);
}

static void read_set_layout(struct pipeline_file *file, const struct node *node, void *out)
{
    struct spv2gcn_set_layout *layout = out;
    node_check_keys(node, KEYS("bindings"));
    layout->bindings = read_list(file, node, "bindings", read_layout_binding,
                                 sizeof *layout->bindings, 0, &layout->binding_count);
}

static void read_push_constant_range(struct pipeline_file *file, const struct node *node, void *out)
{
    (void)file;
    struct spv2gcn_push_constant_range *range = out;
    node_check_keys(node, KEYS("offset", "size", "stageFlags"));
    range->offset_bytes = optional_number(node, "offset", 0);
    range->size_bytes = required_number(node, "size");
    check_stage_flags(node);
}

static void read_vertex_binding(struct pipeline_file *file, const struct node *node, void *out)
{
    (void)file;
    struct spv2gcn_vertex_binding *binding = out;
    node_check_keys(node, KEYS("binding", "stride", "inputRate", "divisor"));
    binding->binding = required_number(node, "binding");
    binding->stride_bytes = required_number(node, "stride");
    binding->input_rate = optional_enumerator(node, "inputRate", &vulkan_input_rates);
    uint32_t divisor = optional_number(node, "divisor", 1);
    binding->divisor = divisor ? divisor : SPV2GCN_DIVISOR_NEVER;
}

static void read_vertex_attribute(struct pipeline_file *file, const struct node *node, void *out)
{
    (void)file;
    struct spv2gcn_vertex_attribute *attribute = out;
    node_check_keys(node, KEYS("location", "binding", "format", "offset"));
    attribute->location = required_number(node, "location");
    attribute->binding = required_number(node, "binding");
    attribute->format = required_enumerator(node, "format", &vulkan_formats);
    attribute->offset_bytes = optional_number(node, "offset", 0);
}

static void read_color_attachment(struct pipeline_file *file, const struct node *node, void *out)
{
    (void)file;
    struct spv2gcn_color_attachment *attachment = out;
    node_check_keys(node, KEYS("format", "colorWriteMask"));
    attachment->format = required_enumerator(node, "format", &vulkan_formats);
    struct node mask = node_member(node, "colorWriteMask");
    attachment->write_mask =
        mask.value ? node_flags(&mask, &vulkan_color_components) : ALL_CHANNELS;
}

/* The text that --spec would take for the value. */
static const char *constant_text(struct pipeline_file *file, const struct node *node)
{
    if (json_is_boolean(node->value))
        return json_is_true(node->value) ? "true" : "false";
    if (json_is_integer(node->value))
        return own(file, format_string("%" JSON_INTEGER_FORMAT, json_integer_value(node->value)));
    if (json_is_real(node->value))
        return own(file, format_string("%.17g", json_real_value(node->value)));
    if (!json_is_string(node->value))
        node_reject(node, "expected true, false, a number or a string");
    return node_string(node);
}

static void read_specialization(struct pipeline_file *file, const struct node *node, void *out)
{
    struct spv2gcn_specialization *constant = out;
    node_check_keys(node, KEYS("constantID", "value"));
    constant->id = required_number(node, "constantID");
    struct node value = node_required(node, "value");
    constant->value = constant_text(file, &value);
    for (size_t i = 1; i <= node->index; i++)
        if ((constant - i)->id == constant->id)
            node_reject(node, "constantID %u is listed twice", constant->id);
}

static void read_function(struct pipeline_file *file, const struct node *node, void *out)
{
    (void)file;
    struct spv2gcn_clause_limit *limit = out;
    node_check_keys(node, KEYS("name", "maxMemoryClause"));
    struct node name = node_required(node, "name");
    struct node length = node_required(node, "maxMemoryClause");
    limit->function = node_string(&name);
    limit->max_memory_clause = node_positive(&length);
    for (size_t i = 1; i <= node->index; i++)
        if (!strcmp((limit - i)->function, limit->function))
            node_reject(node, "the function '%.100s' is listed twice", limit->function);
}

static uint32_t given_parts(const struct node *root)
{
    static const struct {
        const char *key;
        enum spv2gcn_pipeline_part part;
    } lists[] = {
        {"setLayouts", SPV2GCN_SET_LAYOUTS},
        {"pushConstantRanges", SPV2GCN_PUSH_CONSTANT_RANGES},
        {"vertexBindingDescriptions", SPV2GCN_VERTEX_INPUT},
        {"vertexAttributeDescriptions", SPV2GCN_VERTEX_INPUT},
        {"colorAttachments", SPV2GCN_COLOR_ATTACHMENTS},
    };
    uint32_t parts = 0;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (node_member(root, lists[i].key).value)
            parts |= lists[i].part;
    return parts;
}

static void read_state(struct pipeline_file *file, const struct node *root)
{
    struct spv2gcn_pipeline *state = &file->state;
    state->struct_size = sizeof *state;
    state->parts = given_parts(root);
    state->set_layouts = read_list(file, root, "setLayouts", read_set_layout,
                                   sizeof *state->set_layouts, 0, &state->set_layout_count);
    state->push_constant_ranges =
        read_list(file, root, "pushConstantRanges", read_push_constant_range,
                  sizeof *state->push_constant_ranges, 0, &state->push_constant_range_count);
    state->vertex_bindings =
        read_list(file, root, "vertexBindingDescriptions", read_vertex_binding,
                  sizeof *state->vertex_bindings, 0, &state->vertex_binding_count);
    state->vertex_attributes =
        read_list(file, root, "vertexAttributeDescriptions", read_vertex_attribute,
                  sizeof *state->vertex_attributes, 0, &state->vertex_attribute_count);
    state->color_attachments =
        read_list(file, root, "colorAttachments", read_color_attachment,
                  sizeof *state->color_attachments, 0, &state->color_attachment_count);
    state->sample_count = optional_enumerator(root, "rasterizationSamples", &vulkan_sample_counts);
    state->view_mask = optional_number(root, "viewMask", 0);
    struct node primitive_id = node_member(root, "exportPrimitiveId");
    state->export_primitive_id = primitive_id.value && node_boolean(&primitive_id);
}

static void merge_specializations(struct pipeline_file *file, const struct node *root,
                                  struct spv2gcn_options *options)
{
    size_t count;
    struct spv2gcn_specialization *merged =
        read_list(file, root, "specializationConstants", read_specialization, sizeof *merged,
                  options->specialization_count, &count);
    for (size_t i = 0; i < options->specialization_count; i++)
        count = set_specialization(merged, count, options->specializations[i]);
    options->specializations = merged;
    options->specialization_count = count;
}

static void merge_clause_limits(struct pipeline_file *file, const struct node *root,
                                struct spv2gcn_options *options)
{
    size_t count;
    struct spv2gcn_clause_limit *merged =
        read_list(file, root, "functions", read_function, sizeof *merged,
                  options->clause_limit_count, &count);
    for (size_t i = 0; i < options->clause_limit_count; i++)
        count = set_clause_limit(merged, count, options->clause_limits[i]);
    options->clause_limits = merged;
    options->clause_limit_count = count;

    uint32_t length = optional_positive(root, "maxMemoryClause");
    if (!options->max_memory_clause)
        options->max_memory_clause = length;
}

static void merge_wave_size(const struct node *root, struct spv2gcn_options *options)
{
    struct node size = node_member(root, "requiredSubgroupSize");
    if (size.value && node_number(&size) != 32 && node_number(&size) != 64)
        node_reject(&size, "expected 32 or 64");
    if (size.value && !options->wave_size)
        options->wave_size = node_number(&size);
}

/* This comes before the keys are checked, since a later schema may have others. */
static void check_schema(const struct node *root)
{
    struct node schema = node_member(root, "schema");
    if (schema.value && node_positive(&schema) > PIPELINE_SCHEMA)
        node_reject(&schema, "%u needs a later " PROGRAM "; this one reads up to %u",
                    node_positive(&schema), PIPELINE_SCHEMA);
}

/* Jansson would report a failed allocation as a mistake in the text. */
static void *allocate(size_t bytes)
{
    return allocated(malloc(bytes));
}

static json_t *parse(struct input *input)
{
    if (input_is_utf16(input)) {
        diagnose(input->name, "error", "it is UTF-16; save it as UTF-8");
        exit(EXIT_USAGE);
    }
    input_clean_text(input);
    json_set_alloc_funcs(allocate, free);
    json_error_t error;
    json_t *document = json_loadb(input->bytes, input->size, JSON_REJECT_DUPLICATES, &error);
    if (document)
        return document;
    char *place = format_string("%s:%d:%d", input->name, error.line, error.column);
    diagnose(place, "error", "%s", error.text);
    free(place);
    exit(EXIT_USAGE);
}

void pipeline_file_read(struct pipeline_file *file, const char *path,
                        struct spv2gcn_options *options)
{
    struct input input;
    if (!input_read_bytes(&input, path))
        exit(EXIT_INVALID);
    own(file, input.bytes);
    file->document = parse(&input);
    struct node root = {.value = file->document, .key = input.name};
    check_schema(&root);
    node_check_keys(&root,
                    KEYS("schema", "setLayouts", "pushConstantRanges", "vertexBindingDescriptions",
                         "vertexAttributeDescriptions", "colorAttachments", "rasterizationSamples",
                         "viewMask", "exportPrimitiveId", "specializationConstants",
                         "requiredSubgroupSize", "maxMemoryClause", "functions"));
    read_state(file, &root);
    options->pipeline = &file->state;
    merge_specializations(file, &root, options);
    merge_clause_limits(file, &root, options);
    merge_wave_size(&root, options);
}

void pipeline_file_free(struct pipeline_file *file)
{
    for (size_t i = 0; i < file->allocation_count; i++)
        free(file->allocations[i]);
    free(file->allocations);
    json_decref(file->document);
}
