/* Restates a finished kernel and its interface in the public types. */
#include "driver/compilation.h"

static const char *const stage_names[] = {
    [IR_STAGE_COMPUTE] = "compute",
    [IR_STAGE_VERTEX] = "vertex",
    [IR_STAGE_FRAGMENT] = "fragment",
};

static const char *const descriptor_names[] = {
    [IR_DESCRIPTOR_UNIFORM_BUFFER] = "uniform_buffer",
    [IR_DESCRIPTOR_STORAGE_BUFFER] = "storage_buffer",
    [IR_DESCRIPTOR_SAMPLER] = "sampler",
    [IR_DESCRIPTOR_SAMPLED_IMAGE] = "sampled_image",
    [IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
    [IR_DESCRIPTOR_STORAGE_IMAGE] = "storage_image",
    [IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    [IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
};

static void describe_bindings(struct arena *arena, const struct ir_interface *interface,
                              struct spv2gcn_kernel *out)
{
    out->binding_count = interface->bindings.count;
    struct spv2gcn_binding *bindings = ARENA_RAW(arena, struct spv2gcn_binding, out->binding_count);
    for (size_t i = 0; i < out->binding_count; i++) {
        const struct ir_binding *binding = &interface->bindings.items[i];
        bindings[i] = (struct spv2gcn_binding){
            .set = binding->set,
            .binding = binding->binding,
            .count = binding->count,
            .offset_bytes = binding->offset_bytes,
            .stride_bytes = binding->stride_bytes,
            .type = descriptor_names[binding->type],
        };
    }
    out->bindings = bindings;
}

static uint32_t function_properties(const struct ir_function_summary *summary)
{
    uint32_t inlining = summary->always_inline ? SPV2GCN_FUNCTION_INLINE : 0;
    return (summary->reads ? SPV2GCN_FUNCTION_READS : 0) |
           (summary->writes ? SPV2GCN_FUNCTION_WRITES : 0) |
           (summary->never_inline ? SPV2GCN_FUNCTION_DONT_INLINE : inlining);
}

static void describe_functions(struct arena *arena, const struct ir_interface *interface,
                               struct spv2gcn_kernel *out)
{
    out->function_count = interface->functions.count;
    struct spv2gcn_function *functions =
        ARENA_RAW(arena, struct spv2gcn_function, out->function_count);
    for (size_t i = 0; i < out->function_count; i++) {
        const struct ir_function_summary *summary = &interface->functions.items[i];
        functions[i] = (struct spv2gcn_function){summary->name ? summary->name : "",
                                                 function_properties(summary)};
    }
    out->functions = functions;
}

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

const struct spv2gcn_kernel *driver_describe_kernel(const struct compilation *compilation)
{
    struct arena *arena = &compilation->context->shader;
    const struct ir_interface *interface = &compilation->module->interface;
    const struct isa_kernel *kernel = compilation->kernel;
    struct isa_occupancy occupancy = isa_occupancy(kernel);
    struct spv2gcn_kernel *out = ARENA_RAW(arena, struct spv2gcn_kernel, 1);
    *out = (struct spv2gcn_kernel){
        .name = kernel->name,
        .entry = interface->entry_name,
        .stage = stage_names[interface->stage],
        .wave_size = kernel->target.wave_size,
        .set_count = interface->set_count,
        .push_constant_bytes = interface->push_constant_bytes,
        .instructions = kernel->instructions,
        .code_bytes = kernel->code_bytes,
        .vgprs = kernel->vgprs,
        .sgprs = kernel->sgprs,
        .spilled_vgprs = kernel->spilled_vgprs,
        .spilled_sgprs = kernel->spilled_sgprs,
        .lds_bytes = kernel->lds_bytes,
        .scratch_bytes = kernel->scratch_bytes,
        .waves_per_simd = occupancy.waves_per_simd,
        .occupancy_limiter = occupancy.limiter,
    };
    memcpy(out->workgroup_size, kernel->workgroup_size, sizeof out->workgroup_size);
    describe_bindings(arena, interface, out);
    describe_functions(arena, interface, out);
    describe_registers(arena, kernel, out);
    return out;
}
