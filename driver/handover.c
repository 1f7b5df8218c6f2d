/* Hands the front end and the back end their options, and settles those that depend on the module:
 * the wave size and the ABI. */
#include "driver/compilation.h"
#include "frontend/frontend.h"

/* A fragment shader mostly waits for texels, and a wide wave keeps more of them in flight. */
enum { FRAGMENT_WAVE_SIZE = 64 };

static struct frontend_specialization *specializations(const struct compilation *compilation)
{
    const struct spv2gcn_options *options = &compilation->options;
    struct frontend_specialization *list =
        ARENA_RAW(&compilation->context->shader, struct frontend_specialization,
                  options->specialization_count);
    for (size_t i = 0; i < options->specialization_count; i++)
        list[i] = (struct frontend_specialization){options->specializations[i].id,
                                                   options->specializations[i].value};
    return list;
}

void driver_read_spirv(struct compilation *compilation)
{
    static const enum frontend_memory_model memory_models[] = {
        [SPV2GCN_MEMORY_MODEL_AUTO] = FRONTEND_MEMORY_MODEL_AUTO,
        [SPV2GCN_MEMORY_MODEL_VULKAN] = FRONTEND_MEMORY_MODEL_VULKAN,
        [SPV2GCN_MEMORY_MODEL_GLSL450] = FRONTEND_MEMORY_MODEL_GLSL450,
    };
    const struct spv2gcn_options *options = &compilation->options;
    struct isa_target fragment_target = compilation->target;
    if (!options->wave_size)
        fragment_target.wave_size = FRAGMENT_WAVE_SIZE;
    struct frontend_options frontend = {
        .entry_name = options->entry,
        .specializations = specializations(compilation),
        .specialization_count = options->specialization_count,
        .memory_model = memory_models[options->memory_model],
        .pipeline = &compilation->pipeline,
        .wave_size = compilation->target.wave_size,
        .shuffle_reach = backend_shuffle_reach(&compilation->target),
        .fragment_wave_size = fragment_target.wave_size,
        .fragment_shuffle_reach = backend_shuffle_reach(&fragment_target),
        .max_vgprs = driver_vgpr_budget(compilation),
        .abilities = backend_abilities(&compilation->target),
        .optimize = !(options->flags & SPV2GCN_NO_OPTIMIZE),
        .robust = options->flags & SPV2GCN_ROBUST,
        .debug_lines = options->flags & SPV2GCN_ANNOTATE,
    };
    compilation->module =
        frontend_read(compilation->context, compilation->words, compilation->word_count, &frontend);
    compilation->target.wave_size = compilation->module->wave_size;
    if (options->abi == SPV2GCN_ABI_HSA && compilation->module->interface.stage != IR_STAGE_COMPUTE)
        fail(compilation->context, FAILURE_USAGE,
             "the HSA ABI is for compute shaders; a vertex or fragment shader needs PAL's");
}

/* A copy, because the result must not point into the caller's options. */
static const char *kernel_name(const struct compilation *compilation)
{
    const char *name = compilation->options.name;
    if (!name)
        return compilation->module->interface.entry_name;
    size_t bytes = strlen(name) + 1;
    return memcpy(arena_take(&compilation->context->shader, bytes), name, bytes);
}

void driver_select_instructions(struct compilation *compilation)
{
    static const enum backend_lds_dma lds_dma[] = {
        [SPV2GCN_LDS_DMA_DEFAULT] = BACKEND_LDS_DMA_DEFAULT,
        [SPV2GCN_LDS_DMA_OFF] = BACKEND_LDS_DMA_OFF,
        [SPV2GCN_LDS_DMA_ON] = BACKEND_LDS_DMA_ON,
    };
    const struct spv2gcn_options *options = &compilation->options;
    bool is_compute = compilation->module->interface.stage == IR_STAGE_COMPUTE;
    compilation->backend = (struct backend_options){
        .target = compilation->target,
        .abi = is_compute && options->abi != SPV2GCN_ABI_PAL ? ISA_ABI_HSA : ISA_ABI_PAL,
        .name = kernel_name(compilation),
        .max_vgprs = driver_vgpr_budget(compilation),
        .max_memory_clause = options->max_memory_clause,
        .lds_dma = lds_dma[options->lds_dma],
        .export_primitive_id = compilation->pipeline.export_primitive_id,
        .no_spill = options->flags & SPV2GCN_NO_SPILL,
        .annotate = options->flags & SPV2GCN_ANNOTATE,
    };
    compilation->function = mir_select(compilation->module, &compilation->backend);
}
