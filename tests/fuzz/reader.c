/* libFuzzer's harness for SPIR-V, from the reader through to the encoder. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed)
{
    uint64_t random = seed;
    struct module module = {(uint32_t *)data, (uint32_t)(bytes / 4), (uint32_t)(capacity / 4)};
    if (module.count <= HEADER_WORDS || !random_below(&random, 16))
        return LLVMFuzzerMutate(data, bytes, capacity);
    if (!random_below(&random, 3))
        module.words[CHOICE_WORD] = random_below(&random, 1ULL << 32);
    do
        mutate(&module, &random);
    while (!random_below(&random, 4));
    return module.count * 4;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static struct spv2gcn_compiler *compiler;
    if (!compiler)
        compiler = spv2gcn_create();
    uint32_t choice = 0;
    if (bytes / 4 > CHOICE_WORD)
        memcpy(&choice, data + 4 * CHOICE_WORD, sizeof choice);
    struct spv2gcn_options options = chosen_options(choice);
    const struct spv2gcn_result *result = spv2gcn_compile(compiler, data, bytes, &options);
    if (!is_clean(result)) {
        print_trial(&options, result);
        abort();
    }
    return 0;
}
