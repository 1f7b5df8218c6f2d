/* usage: exhaust-library CASE FILE.spv
 * Fails each allocation of a compile in turn, and prints how many there were. Its arenas have pages
 * of one allocation each and keep none for reuse, so every place that takes memory gets to fail. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/spv2gcn.h"
#include "support/context.h"
#include "tests/bench/measure.h"

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static long allocations, failing_allocation, live_blocks;

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes)
{
    if (++allocations == failing_allocation)
        return NULL;
    live_blocks++;
    return __real_malloc(bytes);
}

void __real_free(void *memory);
void __wrap_free(void *memory)
{
    live_blocks -= memory != NULL;
    __real_free(memory);
}

void __wrap_arena_reset(struct arena *arena)
{
    arena_free(arena);
}

static void require(bool holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "exhaust.c:%d: %s\n", line, condition);
        exit(1);
    }
}

static const struct test_case {
    const char *name;
    struct spv2gcn_options options;
    enum spv2gcn_status status;
} cases[] = {
    {"plain", {sizeof(struct spv2gcn_options), .target = "gfx1100"}, SPV2GCN_OK},
    {"listing",
     {sizeof(struct spv2gcn_options), "gfx900", .emit = SPV2GCN_EMIT_ASM, .flags = SPV2GCN_VERIFY,
      .clock_ns = wall_ns},
     SPV2GCN_OK},
    {"ir", {sizeof(struct spv2gcn_options), "gfx1200", .emit = SPV2GCN_EMIT_IR}, SPV2GCN_OK},
    {"spilling", {sizeof(struct spv2gcn_options), "gfx1030", .max_vgprs = 8}, SPV2GCN_OK},
    {"over-budget",
     {sizeof(struct spv2gcn_options), "gfx1030", .max_vgprs = 8, .flags = SPV2GCN_NO_SPILL},
     SPV2GCN_OVER_BUDGET},
};

struct trial {
    const struct test_case *test_case;
    const uint32_t *words;
    size_t word_count;
    const struct spv2gcn_result *expected;
};

static const struct spv2gcn_result *compile(const struct trial *trial,
                                            struct spv2gcn_compiler *compiler)
{
    return spv2gcn_compile(compiler, trial->words, 4 * trial->word_count,
                           &trial->test_case->options);
}

static bool is_expected(const struct trial *trial, const struct spv2gcn_result *result)
{
    const struct spv2gcn_result *expected = trial->expected;
    return result->status == expected->status && !strcmp(result->message, expected->message) &&
           result->output_bytes == expected->output_bytes &&
           (!result->output || !memcmp(result->output, expected->output, result->output_bytes));
}

/* Advice on a budget is optional, so running out of memory for it leaves the first error. */
static void fail_allocation(const struct trial *trial, long number)
{
    long blocks = live_blocks;
    struct spv2gcn_compiler *compiler = spv2gcn_create();
    failing_allocation = allocations + number;
    const struct spv2gcn_result *result = compile(trial, compiler);
    REQUIRE(allocations >= failing_allocation);
    REQUIRE(result->status == SPV2GCN_OUT_OF_MEMORY || result->status == SPV2GCN_OVER_BUDGET);
    REQUIRE(result->status == SPV2GCN_OUT_OF_MEMORY || trial->expected->status == result->status);
    REQUIRE(*result->message && !result->output && !result->kernel);
    REQUIRE(is_expected(trial, compile(trial, compiler)));
    spv2gcn_destroy(compiler);
    REQUIRE(live_blocks == blocks);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    struct trial trial = {cases, NULL, 0, NULL};
    while (strcmp(trial.test_case->name, argv[1]) != 0)
        REQUIRE(++trial.test_case < cases + ARRAY_LENGTH(cases));
    uint32_t *words = read_words(argv[2], &trial.word_count);
    trial.words = words;

    failing_allocation = allocations + 1;
    REQUIRE(!spv2gcn_create());
    struct spv2gcn_compiler *reference = spv2gcn_create();
    long before = allocations;
    trial.expected = compile(&trial, reference);
    long needed = allocations - before;
    REQUIRE(trial.expected->status == trial.test_case->status);
    for (long number = 1; number <= needed; number++)
        fail_allocation(&trial, number);
    printf("%ld\n", needed);
    spv2gcn_destroy(reference);
    free(words);
    return 0;
}
