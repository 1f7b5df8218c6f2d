/* Restates what a loader must set up to launch a kernel, in the public types. */
#include "driver/compilation.h"

static const struct {
    enum isa_user_data value;
    const char *name;
} special_user_data[] = {
    {ISA_GLOBAL_TABLE, "global_table"},
    {ISA_SPILL_TABLE, "spill_table"},
    {ISA_BASE_VERTEX, "base_vertex"},
    {ISA_BASE_INSTANCE, "base_instance"},
    {ISA_DRAW_INDEX, "draw_index"},
    {ISA_VIEW_INDEX, "view_index"},
    {ISA_VERTEX_BUFFER_TABLE, "vertex_buffer_table"},
};

static const char *const builtin_names[IR_SLOT_COUNT] = {
    [IR_SLOT_POSITION] = "position",
    [IR_SLOT_DISTANCES] = "distances0",
    [IR_SLOT_DISTANCES + 1] = "distances1",
    [IR_SLOT_POINT_SIZE] = "point_size",
    [IR_SLOT_LAYER] = "layer",
    [IR_SLOT_VIEWPORT] = "viewport",
    [IR_SLOT_SHADING_RATE] = "shading_rate",
    [IR_SLOT_PRIMITIVE_ID] = "primitive_id",
    [IR_SLOT_POINT_COORD] = "point_coord",
};

static const char *const mode_names[] = {
    [ISA_INTERPOLATED] = "interpolated",   [ISA_FLAT] = "flat",
    [ISA_PER_VERTEX] = "per_vertex",       [ISA_POINT_COORD] = "point_coord",
    [ISA_PER_PRIMITIVE] = "per_primitive",
};

static void describe_registers(struct arena *arena, const struct isa_kernel *kernel,
                               struct spv2gcn_kernel *out)
{
    struct isa_register values[ISA_MAX_REGISTERS];
    out->register_count = isa_registers(kernel, values);
    struct spv2gcn_register *registers =
        ARENA_RAW(arena, struct spv2gcn_register, out->register_count);
    for (size_t i = 0; i < out->register_count; i++)
        registers[i] = (struct spv2gcn_register){values[i].name, values[i].value};
    out->registers = registers;
}

static void describe_arguments(struct arena *arena, const struct isa_kernel *kernel,
                               struct spv2gcn_kernel *out)
{
    out->argument_count = kernel->arguments.count;
    struct spv2gcn_argument *arguments =
        ARENA_RAW(arena, struct spv2gcn_argument, out->argument_count);
    for (size_t i = 0; i < out->argument_count; i++) {
        const struct isa_argument *argument = &kernel->arguments.items[i];
        arguments[i] =
            (struct spv2gcn_argument){argument->name, argument->offset_bytes, argument->size_bytes};
    }
    out->arguments = arguments;
}

/* Returns false if the register holds nothing: it is unused, or a gap between two arguments. */
static bool name_user_data(const struct isa_kernel *kernel, uint32_t value,
                           struct spv2gcn_user_data *out)
{
    for (size_t i = 0; i < ARRAY_LENGTH(special_user_data); i++)
        if (value == special_user_data[i].value)
            out->holds = special_user_data[i].name;
    for (uint32_t i = 0; i < kernel->arguments.count && !out->holds; i++) {
        const struct isa_argument *argument = &kernel->arguments.items[i];
        uint32_t dword = value - argument->offset_bytes / 4;
        if (dword < argument->size_bytes / 4) {
            out->holds = argument->name;
            out->offset_bytes = 4 * dword;
        }
    }
    return out->holds != NULL;
}

static void describe_user_data(struct arena *arena, const struct isa_kernel *kernel,
                               struct spv2gcn_kernel *out)
{
    struct spv2gcn_user_data *list =
        ARENA_RAW(arena, struct spv2gcn_user_data, kernel->user_data_count);
    uint32_t first_sgpr = isa_launch_sgprs(kernel).first_user;
    for (uint32_t i = 0; i < kernel->user_data_count; i++) {
        struct spv2gcn_user_data entry = {.index = i, .sgpr = first_sgpr + i};
        if (name_user_data(kernel, kernel->user_data[i], &entry))
            list[out->user_data_count++] = entry;
    }
    out->user_data = list;
}

static void describe_varyings(struct arena *arena, const struct isa_kernel *kernel,
                              struct spv2gcn_kernel *out)
{
    out->varying_count = kernel->varying_count;
    struct spv2gcn_varying *varyings = ARENA_RAW(arena, struct spv2gcn_varying, out->varying_count);
    for (size_t i = 0; i < out->varying_count; i++) {
        struct isa_varying varying = kernel->varyings[i];
        const char *builtin = builtin_names[varying.slot];
        varyings[i] = (struct spv2gcn_varying){varying.slot, builtin ? builtin : "",
                                               varying.components, mode_names[varying.mode]};
    }
    out->varyings = varyings;
}

void driver_describe_launch(const struct compilation *compilation, struct spv2gcn_kernel *out)
{
    struct arena *arena = &compilation->context->shader;
    const struct isa_kernel *kernel = compilation->kernel;
    out->abi = kernel->abi == ISA_ABI_PAL ? SPV2GCN_ABI_PAL : SPV2GCN_ABI_HSA;
    out->fetched_locations = kernel->vertex.fetched_locations;
    describe_registers(arena, kernel, out);
    describe_arguments(arena, kernel, out);
    describe_user_data(arena, kernel, out);
    describe_varyings(arena, kernel, out);
}
