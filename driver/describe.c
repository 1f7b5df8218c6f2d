/* Restates a finished kernel and its interface in the public types. */
#include <spirv/unified1/spirv.h>

#include "driver/compilation.h"

static const char *const stage_names[] = {
    [IR_STAGE_COMPUTE] = "compute",
    [IR_STAGE_VERTEX] = "vertex",
    [IR_STAGE_FRAGMENT] = "fragment",
};

static uint32_t function_properties(const struct ir_function_summary *summary)
{
    uint32_t inlining = summary->always_inline ? SPV2GCN_FUNCTION_INLINE : 0;
    return (summary->reads ? SPV2GCN_FUNCTION_READS : 0) |
           (summary->writes ? SPV2GCN_FUNCTION_WRITES : 0) |
           (summary->never_inline ? SPV2GCN_FUNCTION_DONT_INLINE : inlining) |
           (summary->convergent ? SPV2GCN_FUNCTION_CONVERGENT : 0) |
           (summary->may_terminate ? SPV2GCN_FUNCTION_MAY_TERMINATE : 0) |
           (summary->called ? SPV2GCN_FUNCTION_CALLED : 0);
}

static uint32_t storage_classes(uint32_t ir_classes)
{
    static const uint8_t bits[IR_CLASS_COUNT] = {
        [IR_CLASS_INPUT] = SpvStorageClassInput,
        [IR_CLASS_OUTPUT] = SpvStorageClassOutput,
        [IR_CLASS_PRIVATE] = SpvStorageClassPrivate,
        [IR_CLASS_WORKGROUP] = SpvStorageClassWorkgroup,
        [IR_CLASS_PUSH_CONSTANT] = SpvStorageClassPushConstant,
        [IR_CLASS_UNIFORM] = SpvStorageClassUniform,
        [IR_CLASS_STORAGE_BUFFER] = SpvStorageClassStorageBuffer,
        [IR_CLASS_PHYSICAL_STORAGE_BUFFER] = SPV2GCN_PHYSICAL_STORAGE_BUFFER_BIT,
        [IR_CLASS_IMAGE] = SpvStorageClassImage,
    };
    uint32_t classes = 0;
    for (; ir_classes; ir_classes &= ir_classes - 1)
        classes |= 1U << bits[lowest_bit(ir_classes)];
    return classes;
}

static void describe_functions(struct arena *arena, const struct ir_interface *interface,
                               struct spv2gcn_kernel *out)
{
    out->function_count = interface->functions.count;
    struct spv2gcn_function *functions =
        ARENA_RAW(arena, struct spv2gcn_function, out->function_count);
    for (size_t i = 0; i < out->function_count; i++) {
        const struct ir_function_summary *summary = &interface->functions.items[i];
        functions[i] = (struct spv2gcn_function){
            .name = summary->name ? summary->name : "",
            .properties = function_properties(summary),
            .classes_read = storage_classes(summary->classes_read),
            .classes_written = storage_classes(summary->classes_written),
            .parameters_read = summary->parameters_read,
            .parameters_written = summary->parameters_written,
        };
    }
    out->functions = functions;
}

static const char *target_name(struct arena *arena, const struct isa_target *target)
{
    const char *suffix = isa_xnack_suffix(target);
    if (!*suffix)
        return target->chip->name;
    struct text name = {.arena = arena};
    text_print(&name, "%s%s", target->chip->name, suffix);
    return name.bytes;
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
        .target = target_name(arena, &kernel->target),
        .entry = interface->entry_name,
        .stage = stage_names[interface->stage],
        .wave_size = kernel->target.wave_size,
        .set_count = interface->set_count,
        .push_constant_bytes = interface->push_constant_bytes,
        .instructions = kernel->instructions,
        .code_bytes = kernel->code_bytes,
        .table_bytes = 4 * kernel->tables.count,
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
    describe_functions(arena, interface, out);
    driver_describe_mix(compilation, out);
    driver_describe_pipeline(compilation, out);
    driver_describe_launch(compilation, out);
    return out;
}
