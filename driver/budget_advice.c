/* When a budget cannot be met, finds out by compiling again which one could. The trials have a
 * context of their own, so that they leave the failed compilation's messages alone. */
#include <stdio.h>

#include "driver/compilation.h"

struct trial {
    const struct compilation *failed;
    struct context context;
    struct compilation compilation;
};

struct figures {
    uint32_t vgprs, sgprs, spilled_vgprs, spilled_sgprs, waves_per_simd;
};

static void compile_again(struct trial *trial, uint32_t max_vgprs)
{
    struct spv2gcn_options options = trial->failed->options;
    options.struct_size = sizeof options;
    options.emit = SPV2GCN_EMIT_RAW;
    options.print_after = NULL;
    options.min_waves = 0;
    options.max_vgprs = max_vgprs;
    options.flags &= ~(uint32_t)SPV2GCN_NO_SPILL;
    options.flags |= max_vgprs ? SPV2GCN_NO_SPILL : 0;
    trial->compilation = (struct compilation){
        .context = &trial->context,
        .words = trial->failed->words,
        .word_count = trial->failed->word_count,
        .output.arena = &trial->context.shader,
    };
    driver_accept_options(&trial->compilation, &options);
    driver_run_passes(&trial->compilation);
    driver_enforce_budgets(&trial->compilation);
}

/* With a limit, spills are forbidden. With 0, there is no budget at all. */
static bool fits(struct trial *trial, uint32_t max_vgprs, struct figures *out)
{
    context_reset(&trial->context);
    if (setjmp(trial->context.unwind))
        return false;
    compile_again(trial, max_vgprs);
    const struct isa_kernel *kernel = trial->compilation.kernel;
    *out = (struct figures){kernel->vgprs, kernel->sgprs, kernel->spilled_vgprs,
                            kernel->spilled_sgprs, isa_occupancy(kernel).waves_per_simd};
    return true;
}

/* The scheduler spends the registers that it is allowed, so a shader often fits in fewer than it
 * takes when left alone. Returns a limit that was seen to work, or 0. */
static uint32_t lowest_limit(struct trial *trial, uint32_t vgprs_when_free, struct figures *out)
{
    uint32_t too_few = 0, enough = vgprs_when_free;
    if (!enough || !fits(trial, enough, out))
        return 0;
    while (too_few + 1 < enough) {
        uint32_t middle = (too_few + enough) / 2;
        if (fits(trial, middle, out))
            enough = middle;
        else
            too_few = middle;
    }
    return enough;
}

PRINTF_LIKE(2, 3) static void add_to_message(struct context *context, const char *format, ...)
{
    size_t length = strlen(context->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->message + length, sizeof context->message - length, format, arguments);
    va_end(arguments);
}

static void advise(struct trial *trial)
{
    struct context *context = trial->failed->context;
    struct figures unlimited, tight;
    if (!fits(trial, 0, &unlimited))
        return;
    uint32_t limit = lowest_limit(trial, unlimited.vgprs, &tight);
    if (limit)
        add_to_message(context, "; it fits in %u VGPRs without spills (%u waves per SIMD)", limit,
                       tight.waves_per_simd);
    add_to_message(context, "; with no budget it takes %u VGPRs and %u SGPRs (%u waves per SIMD)",
                   unlimited.vgprs, unlimited.sgprs, unlimited.waves_per_simd);
    if (unlimited.spilled_vgprs || unlimited.spilled_sgprs)
        add_to_message(context, ", and spills %u VGPRs and %u SGPRs", unlimited.spilled_vgprs,
                       unlimited.spilled_sgprs);
}

void driver_explain_budget(const struct compilation *failed)
{
    if (!driver_has_budget(failed))
        return;
    struct trial trial = {.failed = failed};
    context_init(&trial.context);
    advise(&trial);
    context_free(&trial.context);
}
