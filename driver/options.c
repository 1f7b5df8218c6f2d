/* Checks the caller's options and fills in their defaults. */
#include "driver/compilation.h"

enum {
    DEFAULT_MEMORY_CLAUSE = 15, /* as LLVM's amdgpu-max-memory-clause */
    KNOWN_FLAGS = SPV2GCN_NO_OPTIMIZE | SPV2GCN_NO_SPILL | SPV2GCN_VERIFY | SPV2GCN_DESCRIBE,
};

/* An older caller's missing fields are zero. A newer caller's extra fields must be. */
static void copy_options(struct compilation *compilation, const struct spv2gcn_options *given)
{
    size_t known_bytes = sizeof compilation->options;
    if (!given || given->struct_size < offsetof(struct spv2gcn_options, entry))
        fail(compilation->context, FAILURE_USAGE, "the options' struct_size is not set");
    for (size_t i = known_bytes; i < given->struct_size; i++)
        if (((const unsigned char *)given)[i])
            fail(compilation->context, FAILURE_USAGE,
                 "an option is set that version " SPV2GCN_VERSION " does not have");
    memcpy(&compilation->options, given,
           given->struct_size < known_bytes ? given->struct_size : known_bytes);
}

static void choose_target(struct compilation *compilation)
{
    struct context *context = compilation->context;
    struct isa_target *target = &compilation->target;
    const char *name = compilation->options.target;
    if (!name)
        fail(context, FAILURE_USAGE, "no target is given");
    const char *problem = isa_parse_target(name, target);
    if (problem)
        fail(context, FAILURE_USAGE, "target '%s': %s", name, problem);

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

static bool names_passes(const char *name)
{
    for (size_t i = 0; spv2gcn_pass_name(i); i++)
        if (!strcmp(name, spv2gcn_pass_name(i)))
            return true;
    return !strcmp(name, "all");
}

static void check_specializations(struct context *context, const struct spv2gcn_options *options)
{
    for (size_t i = 0; i < options->specialization_count; i++)
        if (!options->specializations || !options->specializations[i].value)
            fail(context, FAILURE_USAGE, "a specialization has no value");
}

void driver_accept_options(struct compilation *compilation, const struct spv2gcn_options *given)
{
    struct context *context = compilation->context;
    struct spv2gcn_options *options = &compilation->options;
    copy_options(compilation, given);
    choose_target(compilation);
    check_specializations(context, options);
    if ((unsigned)options->emit > SPV2GCN_EMIT_MIR)
        fail(context, FAILURE_USAGE, "unknown kind of output %u", (unsigned)options->emit);
    if ((unsigned)options->memory_model > SPV2GCN_MEMORY_MODEL_GLSL450)
        fail(context, FAILURE_USAGE, "unknown memory model %u", (unsigned)options->memory_model);
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        fail(context, FAILURE_USAGE, "unknown flags 0x%x", options->flags & ~(uint32_t)KNOWN_FLAGS);
    if (options->name && !is_identifier(options->name))
        fail(context, FAILURE_USAGE, "the name '%s' is not a C identifier", options->name);
    if (options->print_after && !names_passes(options->print_after))
        fail(context, FAILURE_USAGE, "no pass is called '%s'", options->print_after);
    if (!options->max_memory_clause)
        options->max_memory_clause = DEFAULT_MEMORY_CLAUSE;
}
