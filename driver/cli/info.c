/* Builds the JSON of --info with Jansson, which keeps keys in the order they were added. */
#include "driver/cli/info.h"

#include <ctype.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>

#include "driver/cli/diagnostics.h"

/* Raised when a key changes its meaning or goes away, not when one is added. */
enum { SCHEMA = 1 };

static void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value))
        allocated(NULL);
}

static void put_number(json_t *object, const char *key, uint32_t value)
{
    put(object, key, json_integer(value));
}

static void append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value))
        allocated(NULL);
}

/* JSON is UTF-8; a name that is not has its other bytes replaced. */
static json_t *string(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *ascii = format_string("%s", text);
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

static json_t *vulkan_descriptor_type(const char *type)
{
    char *name = format_string("VK_DESCRIPTOR_TYPE_%s", type);
    for (char *at = name; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    json_t *value = json_string(name);
    free(name);
    return value;
}

static json_t *registers(const struct spv2gcn_kernel *kernel)
{
    json_t *object = json_object();
    for (size_t i = 0; i < kernel->register_count; i++)
        put_number(object, kernel->registers[i].name, kernel->registers[i].value);
    return object;
}

static json_t *bindings(const struct spv2gcn_kernel *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->binding_count; i++) {
        const struct spv2gcn_binding *binding = &kernel->bindings[i];
        json_t *object = json_object();
        put_number(object, "set", binding->set);
        put_number(object, "binding", binding->binding);
        put(object, "type", string(binding->type));
        put_number(object, "count", binding->count);
        put_number(object, "offset_bytes", binding->offset_bytes);
        put_number(object, "stride_bytes", binding->stride_bytes);
        append(array, object);
    }
    return array;
}

static json_t *function(const struct spv2gcn_function *function)
{
    static const char *const effects[2][2] = {{"none", "write"}, {"read", "readwrite"}};
    bool reads = function->properties & SPV2GCN_FUNCTION_READS;
    bool writes = function->properties & SPV2GCN_FUNCTION_WRITES;
    json_t *control = json_array();
    if (function->properties & SPV2GCN_FUNCTION_INLINE)
        append(control, string("Inline"));
    if (function->properties & SPV2GCN_FUNCTION_DONT_INLINE)
        append(control, string("DontInline"));
    if (!writes)
        append(control, string(reads ? "Pure" : "Const"));
    return json_pack("{so ss so}", "name", string(function->name), "memory", effects[reads][writes],
                     "control", control);
}

static json_t *functions(const struct spv2gcn_kernel *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->function_count; i++)
        append(array, function(&kernel->functions[i]));
    return array;
}

static json_t *set_layouts(const struct spv2gcn_kernel *kernel)
{
    json_t *layouts = json_array();
    for (uint32_t set = 0; set < kernel->set_count; set++)
        append(layouts, json_pack("{s[]}", "bindings"));
    for (size_t i = 0; i < kernel->binding_count; i++) {
        const struct spv2gcn_binding *binding = &kernel->bindings[i];
        json_t *object = json_object();
        put_number(object, "binding", binding->binding);
        put(object, "descriptorType", vulkan_descriptor_type(binding->type));
        put_number(object, "descriptorCount", binding->count);
        append(json_object_get(json_array_get(layouts, binding->set), "bindings"), object);
    }
    return layouts;
}

static json_t *push_constant_ranges(const struct spv2gcn_kernel *kernel)
{
    if (!kernel->push_constant_bytes)
        return json_array();
    return json_pack("[{si sI}]", "offset", 0, "size", (json_int_t)kernel->push_constant_bytes);
}

/* Values stay the text that --spec takes: JSON's numbers lack infinities and 64-bit integers. */
static json_t *specializations(const struct spv2gcn_options *options)
{
    json_t *array = json_array();
    for (size_t i = 0; i < options->specialization_count; i++) {
        const struct spv2gcn_specialization *constant = &options->specializations[i];
        append(array, json_pack("{sI so}", "constantID", (json_int_t)constant->id, "value",
                                string(constant->value)));
    }
    return array;
}

static json_t *pipeline(const struct spv2gcn_options *options, const struct spv2gcn_kernel *kernel)
{
    json_t *object = json_object();
    put(object, "setLayouts", set_layouts(kernel));
    put(object, "pushConstantRanges", push_constant_ranges(kernel));
    put(object, "specializationConstants", specializations(options));
    put_number(object, "requiredSubgroupSize", kernel->wave_size);
    return object;
}

static void put_statistics(json_t *info, const struct spv2gcn_kernel *kernel)
{
    put_number(info, "instructions", kernel->instructions);
    put_number(info, "code_bytes", kernel->code_bytes);
    put_number(info, "vgprs", kernel->vgprs);
    put_number(info, "sgprs", kernel->sgprs);
    put_number(info, "spilled_vgprs", kernel->spilled_vgprs);
    put_number(info, "spilled_sgprs", kernel->spilled_sgprs);
    put_number(info, "lds_bytes", kernel->lds_bytes);
    put_number(info, "scratch_bytes", kernel->scratch_bytes);
    put_number(info, "waves_per_simd", kernel->waves_per_simd);
    put(info, "occupancy_limiter", string(kernel->occupancy_limiter));
}

void info_write(FILE *stream, const char *file, const struct spv2gcn_options *options,
                const struct spv2gcn_kernel *kernel)
{
    const uint32_t *size = kernel->workgroup_size;
    json_t *info = json_object();
    put_number(info, "schema", SCHEMA);
    put(info, "file", string(file));
    put(info, "entry", string(kernel->entry));
    put(info, "name", string(kernel->name));
    put(info, "stage", string(kernel->stage));
    put(info, "target", string(options->target));
    put_number(info, "wave", kernel->wave_size);
    put(info, "workgroup_size",
        json_pack("[III]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]));
    put_statistics(info, kernel);
    put(info, "registers", registers(kernel));
    put(info, "bindings", bindings(kernel));
    put(info, "pipeline", pipeline(options, kernel));
    put(info, "functions", functions(kernel));
    char *line = allocated(json_dumps(info, 0));
    fprintf(stream, "%s\n", line);
    free(line);
    json_decref(info);
}
