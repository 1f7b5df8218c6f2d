/* Checks the caller's options and fills in their defaults. */
#include "driver/compilation.h"

enum {
    KNOWN_FLAGS = SPV2GCN_NO_OPTIMIZE | SPV2GCN_NO_SPILL | SPV2GCN_VERIFY | SPV2GCN_DESCRIBE |
                  SPV2GCN_ROBUST | SPV2GCN_ANNOTATE,
};

/* An older caller's missing fields are zero. A newer caller's extra fields must be. */
void driver_copy_struct(struct context *context, void *known, size_t known_bytes, const void *given)
{
    size_t given_bytes = given ? *(const size_t *)given : 0;
    if (given_bytes <= sizeof given_bytes)
        fail(context, FAILURE_USAGE, "a struct_size is not set");
    for (size_t i = known_bytes; i < given_bytes; i++)
        if (((const unsigned char *)given)[i])
            fail(context, FAILURE_USAGE,
                 "an option is set that version " SPV2GCN_VERSION " does not have");
    memcpy(known, given, given_bytes < known_bytes ? given_bytes : known_bytes);
}

static void choose_target(struct compilation *compilation)
{
    struct context *context = compilation->context;
    struct isa_target *target = &compilation->target;
    driver_parse_target(context, compilation->options.target, target);

    uint32_t narrowest = isa_has(target, ISA_WAVE32) ? 32 : 64;
    uint32_t wave_size = compilation->options.wave_size;
    if (wave_size && wave_size != 32 && wave_size != 64)
        fail(context, FAILURE_USAGE, "the wave size must be 32 or 64, not %u", wave_size);
    if (wave_size && wave_size < narrowest)
        fail(context, FAILURE_USAGE, "%s has no wave%u", target->chip->name, wave_size);
    target->wave_size = wave_size ? wave_size : narrowest;
}

static bool is_identifier(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *name && (*name < '0' || *name > '9') && !name[strspn(name, allowed)];
}

static bool is_pass(const char *name)
{
    for (size_t i = 0; spv2gcn_pass_name(i); i++)
        if (!strcmp(name, spv2gcn_pass_name(i)))
            return true;
    return false;
}

static void check_specializations(struct context *context, const struct spv2gcn_options *options)
{
    for (size_t i = 0; i < options->specialization_count; i++)
        if (!options->specializations || !options->specializations[i].value)
            fail(context, FAILURE_USAGE, "a specialization has no value");
}

static void accept_clause_limits(struct compilation *compilation)
{
    const struct spv2gcn_options *options = &compilation->options;
    for (size_t i = 0; i < options->clause_limit_count; i++) {
        const struct spv2gcn_clause_limit *limits = options->clause_limits;
        if (!limits || !limits[i].function || !limits[i].max_memory_clause)
            fail(compilation->context, FAILURE_USAGE,
                 "a clause limit lacks its function or its length");
        VECTOR_PUSH(&compilation->context->shader, compilation->pipeline.clause_limits,
                    (struct ir_clause_limit){limits[i].function, limits[i].max_memory_clause});
    }
}

static void check_pass_names(struct context *context, const struct spv2gcn_options *options)
{
    if (options->print_after && !is_pass(options->print_after) &&
        strcmp(options->print_after, "all") != 0)
        fail(context, FAILURE_USAGE, "no pass is called '%s'", options->print_after);
    for (size_t i = 0; i < options->disabled_pass_count; i++) {
        const char *name = options->disabled_passes ? options->disabled_passes[i] : NULL;
        if (!name || !is_pass(name))
            fail(context, FAILURE_USAGE, "no pass is called '%s'", name ? name : "");
        if (!driver_pass_is_optional(name))
            fail(context, FAILURE_USAGE, "the pass '%s' is needed, and cannot be disabled", name);
    }
}

static void check_enumerator(struct context *context, const char *what, unsigned value,
                             unsigned last)
{
    if (value > last)
        fail(context, FAILURE_USAGE, "unknown %s %u", what, value);
}

void driver_accept_options(struct compilation *compilation, const struct spv2gcn_options *given)
{
    struct context *context = compilation->context;
    struct spv2gcn_options *options = &compilation->options;
    driver_copy_struct(context, options, sizeof *options, given);
    choose_target(compilation);
    check_specializations(context, options);
    accept_clause_limits(compilation);
    check_pass_names(context, options);
    check_enumerator(context, "kind of output", options->emit, SPV2GCN_EMIT_MIR);
    check_enumerator(context, "memory model", options->memory_model, SPV2GCN_MEMORY_MODEL_GLSL450);
    check_enumerator(context, "ABI", options->abi, SPV2GCN_ABI_PAL);
    check_enumerator(context, "use of LDS DMA", options->lds_dma, SPV2GCN_LDS_DMA_ON);
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        fail(context, FAILURE_USAGE, "unknown flags 0x%x", options->flags & ~(uint32_t)KNOWN_FLAGS);
    if (options->name && !is_identifier(options->name))
        fail(context, FAILURE_USAGE, "the name '%s' is not a C identifier", options->name);
    if (options->pipeline)
        driver_accept_pipeline(context, options->pipeline, &compilation->pipeline);
    if (!options->max_memory_clause)
        options->max_memory_clause = SPV2GCN_DEFAULT_MEMORY_CLAUSE;
}
