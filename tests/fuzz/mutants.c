/* mutants words FILE...            every truncation, and each word changed in a few fixed ways
 * mutants random COUNT FILE...     COUNT mutants, from a fixed seed
 * mutants compare COUNT FILE...    as many with one word changed, each also judged by spirv-val
 *
 * The first two print how many inputs were compiled and refused. The last prints a line for each:
 * our status and message, and spirv-val's complaint, parted by tabs. An unclean outcome is
 * reported, kept as mutant-N.spv, and gives status 1. */
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

static struct spv2gcn_compiler *compiler;
static uint64_t random_state;
static bool may_add_entry_point; /* as several changes can, and then one must be chosen */
static unsigned long compiled, refused, unclean;

static void keep(const struct module *module)
{
    char path[32];
    snprintf(path, sizeof path, "mutant-%lu.spv", unclean++);
    fprintf(stderr, "%s: ", path);
    FILE *file = fopen(path, "wb");
    if (file) {
        fwrite(module->words, sizeof(uint32_t), module->count, file);
        fclose(file);
    }
}

/* Only the header, or the module as a whole, can be at fault without an instruction. */
static bool names_place(const struct spv2gcn_result *result)
{
    return result->status != SPV2GCN_INVALID_INPUT || strstr(result->message, "word ") ||
           strstr(result->message, "module");
}

static const struct spv2gcn_result *try(const struct module *module, size_t bytes)
{
    struct spv2gcn_options options = chosen_options(random_below(&random_state, 1ULL << 32));
    /* So that only the module can be at fault. */
    options.max_vgprs = 0;
    options.emit = SPV2GCN_EMIT_ELF;
    const struct spv2gcn_result *result = spv2gcn_compile(compiler, module->words, bytes, &options);
    compiled += result->status == SPV2GCN_OK;
    refused += result->status != SPV2GCN_OK;
    if (!is_clean(result) || (result->status == SPV2GCN_BAD_OPTIONS && !may_add_entry_point) ||
        !names_place(result)) {
        keep(module);
        print_trial(&options, result);
    }
    return result;
}

static void try_each_word(struct module *module)
{
    for (size_t bytes = 0; bytes < module->count * 4; bytes++)
        try(module, bytes);
    for (uint32_t at = 0; at < module->count; at++) {
        uint32_t word = module->words[at];
        const uint32_t changed[] = {0, UINT32_MAX, word + 1, word - 1, word + 0x10000};
        for (size_t i = 0; i < sizeof changed / sizeof *changed; i++) {
            module->words[at] = changed[i];
            try(module, module->count * 4);
        }
        module->words[at] = word;
    }
}

static void print_field(const char *text, char end)
{
    for (; *text; text++)
        putchar(*text >= ' ' && *text <= '~' ? *text : ' ');
    putchar(end);
}

/* Returns NULL if the module is valid. */
static spv_diagnostic validate(const struct module *module)
{
    static spv_context context;
    static spv_validator_options options;
    if (!context) {
        context = spvContextCreate(SPV_ENV_VULKAN_1_3);
        options = spvValidatorOptionsCreate();
        spvValidatorOptionsSetScalarBlockLayout(options, true);
    }
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {module->words, module->count};
    spvValidateWithOptions(context, options, &binary, &diagnostic);
    return diagnostic;
}

static bool is_sound(const struct module *module)
{
    spv_diagnostic complaint = validate(module);
    spvDiagnosticDestroy(complaint);
    struct spv2gcn_options options = {.struct_size = sizeof options, .target = "gfx1030"};
    return !complaint &&
           !spv2gcn_compile(compiler, module->words, module->count * 4, &options)->status;
}

static void compare(const struct module *mutant)
{
    const struct spv2gcn_result *result = try(mutant, mutant->count * 4);
    spv_diagnostic complaint = validate(mutant);
    printf("%u\t", result->status);
    print_field(result->message, '\t');
    print_field(complaint ? complaint->error : "", '\n');
    spvDiagnosticDestroy(complaint);
}

static void try_mutants(const char *path, unsigned long count, bool comparing)
{
    struct module original = read_module(path), mutant = read_module(path);
    if (comparing && !is_sound(&original))
        count = 0;
    while (count--) {
        mutant.count = original.count;
        memcpy(mutant.words, original.words, original.count * 4);
        if (comparing) {
            change_word(&mutant, &random_state);
            compare(&mutant);
            continue;
        }
        do
            mutate(&mutant, &random_state);
        while (!random_below(&random_state, 3));
        try(&mutant, mutant.count * 4);
    }
    free(original.words);
    free(mutant.words);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    compiler = spv2gcn_create();
    bool comparing = !strcmp(argv[1], "compare");
    may_add_entry_point = !strcmp(argv[1], "random");
    if (!strcmp(argv[1], "words")) {
        for (int i = 2; i < argc; i++) {
            struct module module = read_module(argv[i]);
            try_each_word(&module);
            free(module.words);
        }
    } else {
        for (int i = 3; i < argc; i++)
            try_mutants(argv[i], strtoul(argv[2], NULL, 10) / (unsigned)(argc - 3), comparing);
    }
    if (!comparing)
        printf("%lu %lu\n", compiled, refused);
    spv2gcn_destroy(compiler);
    return unclean ? EXIT_FAILURE : EXIT_SUCCESS;
}
