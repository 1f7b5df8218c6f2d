/* The user's limits on registers, occupancy and spills. They first steer the back end; then the
 * finished kernel is held to them. */
#include "driver/compilation.h"

enum { ADDRESSABLE_VGPRS = 256 };

bool driver_has_budget(const struct compilation *compilation)
{
    const struct spv2gcn_options *options = &compilation->options;
    return options->max_vgprs || options->min_waves || (options->flags & SPV2GCN_NO_SPILL);
}

uint32_t driver_vgpr_budget(const struct compilation *compilation)
{
    const struct isa_target *target = &compilation->target;
    uint32_t vgprs = compilation->options.max_vgprs;
    uint32_t waves = compilation->options.min_waves;
    if (waves > target->chip->max_waves_per_simd)
        fail(compilation->context, FAILURE_BUDGET,
             "%u waves per SIMD are asked for, but %s holds at most %u", waves, target->chip->name,
             target->chip->max_waves_per_simd);
    if (waves) {
        uint32_t for_waves = isa_vgprs_for_waves(target, waves);
        vgprs = vgprs && vgprs < for_waves ? vgprs : for_waves;
    }
    return vgprs < ADDRESSABLE_VGPRS ? vgprs : 0;
}

void driver_enforce_budgets(const struct compilation *compilation)
{
    struct context *context = compilation->context;
    const struct spv2gcn_options *options = &compilation->options;
    const struct isa_kernel *kernel = compilation->kernel;
    if (options->max_vgprs && kernel->vgprs > options->max_vgprs)
        fail(context, FAILURE_BUDGET, "the kernel needs %u VGPRs, but the limit is %u",
             kernel->vgprs, options->max_vgprs);
    if ((options->flags & SPV2GCN_NO_SPILL) && (kernel->spilled_vgprs || kernel->spilled_sgprs))
        fail(context, FAILURE_BUDGET,
             "the kernel must spill %u VGPRs and %u SGPRs, but spilling is forbidden",
             kernel->spilled_vgprs, kernel->spilled_sgprs);
    if (!options->min_waves)
        return;
    struct isa_occupancy occupancy = isa_occupancy(kernel);
    if (occupancy.waves_per_simd < options->min_waves)
        fail(context, FAILURE_BUDGET,
             "%u waves per SIMD are asked for, but only %u fit, limited by %s "
             "(%u VGPRs, %u SGPRs, %u bytes of LDS)",
             options->min_waves, occupancy.waves_per_simd, occupancy.limiter, kernel->vgprs,
             kernel->sgprs, kernel->lds_bytes);
}
