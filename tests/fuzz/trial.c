/* One compilation of an untrusted input: its options, and the verdict on its outcome. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

struct spv2gcn_options chosen_options(uint32_t choice)
{
    size_t target_count = 1;
    while (spv2gcn_target_name(target_count))
        target_count++;
    return (struct spv2gcn_options){
        .struct_size = sizeof(struct spv2gcn_options),
        .target = spv2gcn_target_name((choice >> 16) % target_count),
        .wave_size = choice & 1 ? 64 : 0,
        .abi = choice & 2 ? SPV2GCN_ABI_PAL : SPV2GCN_ABI_DEFAULT,
        .emit = (choice >> 2 & 7) == 7 ? SPV2GCN_EMIT_ASM : SPV2GCN_EMIT_ELF,
        .flags = SPV2GCN_VERIFY | ((choice >> 5 & 3) == 3 ? SPV2GCN_NO_OPTIMIZE : 0) |
                 ((choice >> 7 & 3) == 3 ? SPV2GCN_ROBUST : 0) |
                 (choice >> 9 & 1 ? SPV2GCN_ANNOTATE : 0),
        .max_vgprs = (choice >> 10 & 7) == 7 ? 24 : 0,
    };
}

bool is_clean(const struct spv2gcn_result *result)
{
    if (result->status == SPV2GCN_OK)
        return result->output_bytes;
    return *result->message && result->status != SPV2GCN_INTERNAL_ERROR &&
           result->status != SPV2GCN_OUT_OF_MEMORY;
}

void print_trial(const struct spv2gcn_options *options, const struct spv2gcn_result *result)
{
    fprintf(stderr, "spv2gcn --verify -t %s%s%s%s%s%s%s: %s\n", options->target,
            options->wave_size ? " --wave 64" : "", options->abi ? " --abi pal" : "",
            options->emit ? " --emit asm" : "", options->flags & SPV2GCN_NO_OPTIMIZE ? " -O0" : "",
            options->flags & SPV2GCN_ROBUST ? " --robust" : "",
            options->max_vgprs ? " --max-vgprs 24" : "", result->message);
}

struct module read_module(const char *path)
{
    enum { CAPACITY = 1 << 16 };
    struct module module = {malloc(CAPACITY * sizeof(uint32_t)), 0, CAPACITY};
    FILE *file = fopen(path, "rb");
    if (!file || !module.words) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    module.count = (uint32_t)fread(module.words, sizeof(uint32_t), CAPACITY, file);
    fclose(file);
    return module;
}
