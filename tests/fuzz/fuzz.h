/* What the fuzzers and the mutation test share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>

#include "driver/spv2gcn.h"

/* The header's word for the generator, which means nothing to the compiler, chooses the options.
 * So an input is a plain module. */
enum { CHOICE_WORD = 2, HEADER_WORDS = 5 };

struct module {
    uint32_t *words;
    uint32_t count, capacity;
};

/* mutate.c. Each makes one change, which `random` decides. The first keeps the size. */
void change_word(struct module *module, uint64_t *random);
void mutate(struct module *module, uint64_t *random);

/* trial.c. A target, a wave size and flags for any number; always with SPV2GCN_VERIFY. */
struct spv2gcn_options chosen_options(uint32_t choice);
/* Whether the outcome is a binary, or a refusal that blames the input and says why. */
bool is_clean(const struct spv2gcn_result *result);
void print_trial(const struct spv2gcn_options *options, const struct spv2gcn_result *result);
/* Exits if the file cannot be read. The words are the caller's to free. */
struct module read_module(const char *path);

/* libFuzzer's own changes, of bytes. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t capacity);

/* SplitMix64. */
static inline uint32_t random_below(uint64_t *state, uint64_t limit)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((bits ^ bits >> 31) % limit);
}

static inline uint32_t edge_value(uint64_t *random)
{
    uint32_t power = 1U << random_below(random, 32), any = random_below(random, 1ULL << 32);
    const uint32_t values[] = {any % 5,   any % 70,  any % 200, any,        power,
                               power - 1, power + 1, -power,    0x7f800000, 0x3f800000};
    return values[random_below(random, sizeof values / sizeof *values)];
}

#endif
