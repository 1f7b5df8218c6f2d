/* Builds the JSON of --info. */
#include "driver/cli/info.h"

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdlib.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/json.h"
#include "driver/cli/pipeline_file.h"
#include "driver/cli/tables.h"

/* Raised when a key changes its meaning or goes away, not when one is added. */
enum { SCHEMA = 1 };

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
        json_t *object = append_object(array);
        put_number(object, "set", binding->set);
        put_number(object, "binding", binding->binding);
        put_string(object, "type", binding->type);
        put_number(object, "count", binding->count);
        put_number(object, "offset_bytes", binding->offset_bytes);
        put_number(object, "stride_bytes", binding->stride_bytes);
    }
    return array;
}

static json_t *arguments(const struct spv2gcn_kernel *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->argument_count; i++) {
        json_t *object = append_object(array);
        put_string(object, "name", kernel->arguments[i].name);
        put_number(object, "offset_bytes", kernel->arguments[i].offset_bytes);
        put_number(object, "size_bytes", kernel->arguments[i].size_bytes);
    }
    return array;
}

static json_t *user_data(const struct spv2gcn_kernel *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->user_data_count; i++) {
        const struct spv2gcn_user_data *entry = &kernel->user_data[i];
        json_t *object = append_object(array);
        put_number(object, "index", entry->index);
        put_number(object, "sgpr", entry->sgpr);
        put_string(object, "holds", entry->holds);
        put_number(object, "offset_bytes", entry->offset_bytes);
    }
    return array;
}

static json_t *varyings(const struct spv2gcn_kernel *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->varying_count; i++) {
        const struct spv2gcn_varying *varying = &kernel->varyings[i];
        json_t *object = append_object(array);
        put_number(object, "slot", varying->slot);
        if (*varying->builtin)
            put_string(object, "builtin", varying->builtin);
        put(object, "components", bit_numbers(varying->components));
        put_string(object, "mode", varying->mode);
    }
    return array;
}

static json_t *storage_classes(uint32_t classes)
{
    static const char *const names[] = {
        [SpvStorageClassInput] = "Input",
        [SpvStorageClassUniform] = "Uniform",
        [SpvStorageClassOutput] = "Output",
        [SpvStorageClassWorkgroup] = "Workgroup",
        [SpvStorageClassPrivate] = "Private",
        [SpvStorageClassPushConstant] = "PushConstant",
        [SpvStorageClassImage] = "Image",
        [SpvStorageClassStorageBuffer] = "StorageBuffer",
        [SPV2GCN_PHYSICAL_STORAGE_BUFFER_BIT] = "PhysicalStorageBuffer",
    };
    json_t *array = json_array();
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
        if (classes >> bit & 1)
            append(array, json_string(names[bit]));
    return array;
}

static json_t *function_control(uint32_t properties)
{
    json_t *control = json_array();
    if (properties & SPV2GCN_FUNCTION_INLINE)
        append(control, json_string("Inline"));
    if (properties & SPV2GCN_FUNCTION_DONT_INLINE)
        append(control, json_string("DontInline"));
    if (!(properties & SPV2GCN_FUNCTION_WRITES))
        append(control, json_string(properties & SPV2GCN_FUNCTION_READS ? "Pure" : "Const"));
    return control;
}

static void put_function(json_t *object, const struct spv2gcn_function *function)
{
    static const char *const effects[2][2] = {{"none", "write"}, {"read", "readwrite"}};
    uint32_t properties = function->properties;
    bool reads = properties & SPV2GCN_FUNCTION_READS;
    bool writes = properties & SPV2GCN_FUNCTION_WRITES;
    put_string(object, "name", function->name);
    put_string(object, "memory", effects[reads][writes]);
    put(object, "control", function_control(properties));
    put(object, "reads", storage_classes(function->classes_read));
    put(object, "writes", storage_classes(function->classes_written));
    put(object, "parameters_read", bit_numbers(function->parameters_read));
    put(object, "parameters_written", bit_numbers(function->parameters_written));
    put(object, "convergent", json_boolean(properties & SPV2GCN_FUNCTION_CONVERGENT));
    put(object, "may_terminate", json_boolean(properties & SPV2GCN_FUNCTION_MAY_TERMINATE));
    put(object, "called", json_boolean(properties & SPV2GCN_FUNCTION_CALLED));
}

static json_t *functions(const struct spv2gcn_kernel *kernel)
{
    json_t *array = json_array();
    for (size_t i = 0; i < kernel->function_count; i++)
        put_function(append_object(array), &kernel->functions[i]);
    return array;
}

static json_t *instruction_mix(const struct spv2gcn_kernel *kernel)
{
    json_t *object = json_object();
    for (enum spv2gcn_unit unit = 0; unit < SPV2GCN_UNIT_COUNT; unit++)
        put_number(object, unit_names[unit], kernel->instruction_mix[unit]);
    return object;
}

static void put_statistics(json_t *info, const struct spv2gcn_kernel *kernel)
{
    put_number(info, "instructions", kernel->instructions);
    put(info, "instruction_mix", instruction_mix(kernel));
    put_number(info, "code_bytes", kernel->code_bytes);
    put_number(info, "table_bytes", kernel->table_bytes);
    put_number(info, "vgprs", kernel->vgprs);
    put_number(info, "sgprs", kernel->sgprs);
    put_number(info, "spilled_vgprs", kernel->spilled_vgprs);
    put_number(info, "spilled_sgprs", kernel->spilled_sgprs);
    put_number(info, "lds_bytes", kernel->lds_bytes);
    put_number(info, "scratch_bytes", kernel->scratch_bytes);
    put_number(info, "waves_per_simd", kernel->waves_per_simd);
    put_string(info, "occupancy_limiter", kernel->occupancy_limiter);
}

void info_write(FILE *stream, const char *file, const struct spv2gcn_options *options,
                const struct spv2gcn_kernel *kernel)
{
    const uint32_t *size = kernel->workgroup_size;
    json_t *info = json_object();
    put_number(info, "schema", SCHEMA);
    put_string(info, "file", file);
    put_string(info, "entry", kernel->entry);
    put_string(info, "name", kernel->name);
    put_string(info, "stage", kernel->stage);
    put_string(info, "target", kernel->target);
    put_string(info, "abi", kernel->abi == SPV2GCN_ABI_PAL ? "pal" : "hsa");
    put_number(info, "wave", kernel->wave_size);
    put(info, "workgroup_size",
        json_pack("[III]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]));
    put_statistics(info, kernel);
    put(info, "registers", registers(kernel));
    put(info, "bindings", bindings(kernel));
    put(info, "arguments", arguments(kernel));
    put(info, "user_data", user_data(kernel));
    put(info, "attributes", bit_numbers(kernel->fetched_locations));
    put(info, "varyings", varyings(kernel));
    put(info, "pipeline", pipeline_file_of(options, kernel));
    put(info, "functions", functions(kernel));
    char *line = allocated(json_dumps(info, 0));
    fprintf(stream, "%s\n", line);
    free(line);
    json_decref(info);
}
