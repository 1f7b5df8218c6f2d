/* usage: client CHECK SMALL.spv LARGE.spv
 * Uses the library as an application would. A check that holds prints the ELF of SMALL.spv for
 * gfx1030 and nothing else. Linked with --wrap=malloc, to count allocations. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/spv2gcn.h"

#define REQUIRE(condition) require(condition, #condition, __LINE__)

enum { MAX_BYTES = 1 << 20, THREADS = 4, ROUNDS = 50 };

struct blob {
    size_t size;
    char bytes[MAX_BYTES];
};

static struct blob small, large, small_elf, large_elf;
static const struct spv2gcn_options defaults = {.struct_size = sizeof defaults,
                                                .target = "gfx1030"};
static _Thread_local long allocations;

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes)
{
    allocations++;
    return __real_malloc(bytes);
}

static void require(int holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "client.c:%d: %s\n", line, condition);
        exit(1);
    }
}

static int holds(const struct spv2gcn_result *result, const struct blob *elf)
{
    return result->status == SPV2GCN_OK && !*result->message && result->kernel &&
           result->output_bytes == elf->size && !memcmp(result->output, elf->bytes, elf->size);
}

static int failed(const struct spv2gcn_result *result, enum spv2gcn_status status)
{
    return result->status == status && *result->message && !result->output && !result->kernel;
}

static const struct spv2gcn_result *compile(struct spv2gcn_compiler *compiler,
                                            const struct blob *module)
{
    return spv2gcn_compile(compiler, module->bytes, module->size, &defaults);
}

static void check_reuse(struct spv2gcn_compiler *compiler)
{
    for (size_t round = 1; round <= ROUNDS; round++) {
        REQUIRE(holds(compile(compiler, &large), &large_elf));
        size_t cut_bytes = large.size / 4 * round / (ROUNDS + 1) * 4;
        REQUIRE(failed(spv2gcn_compile(compiler, large.bytes, cut_bytes, &defaults),
                       SPV2GCN_INVALID_INPUT));
        REQUIRE(holds(compile(compiler, &small), &small_elf));
    }
}

static void check_warmth(struct spv2gcn_compiler *compiler)
{
    long cold = allocations;
    compile(compiler, &small);
    long warm = allocations;
    REQUIRE(holds(compile(compiler, &small), &small_elf));
    REQUIRE(warm > cold && allocations == warm);
}

static void *run_thread(void *unused)
{
    struct spv2gcn_compiler *compiler = spv2gcn_create();
    check_reuse(compiler);
    spv2gcn_destroy(compiler);
    return unused;
}

static void check_threads(struct spv2gcn_compiler *compiler)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, run_thread, NULL));
    check_reuse(compiler);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_join(threads[i], NULL));
}

static void check_input_lifetime(struct spv2gcn_compiler *compiler)
{
    static struct blob copy;
    for (size_t misalignment = 0; misalignment < 4; misalignment++) {
        char name[] = "main";
        struct spv2gcn_options options = defaults;
        options.name = name;
        memcpy(copy.bytes + misalignment, small.bytes, small.size);
        const struct spv2gcn_result *result =
            spv2gcn_compile(compiler, copy.bytes + misalignment, small.size, &options);
        memset(&copy, 0, sizeof copy);
        memset(name, 0, sizeof name);
        REQUIRE(holds(result, &small_elf));
        REQUIRE(!strcmp(result->kernel->entry, "main") && !strcmp(result->kernel->name, "main"));
    }
}

static void check_other_versions(struct spv2gcn_compiler *compiler)
{
    struct spv2gcn_options older = defaults;
    older.struct_size = offsetof(struct spv2gcn_options, wave_size);
    older.wave_size = 99;
    REQUIRE(holds(spv2gcn_compile(compiler, small.bytes, small.size, &older), &small_elf));

    struct {
        struct spv2gcn_options options;
        size_t added;
    } newer = {defaults, 0};
    newer.options.struct_size = sizeof newer;
    REQUIRE(holds(spv2gcn_compile(compiler, small.bytes, small.size, &newer.options), &small_elf));
    newer.added = 1;
    REQUIRE(failed(spv2gcn_check_options(compiler, &newer.options), SPV2GCN_BAD_OPTIONS));
}

/* The state that one compiler reports serves another, and changing it changes the code. */
static void check_pipeline(struct spv2gcn_compiler *compiler)
{
    struct spv2gcn_compiler *other = spv2gcn_create();
    struct spv2gcn_pipeline pipeline = *compile(other, &small)->kernel->pipeline;
    struct spv2gcn_options options = defaults;
    options.pipeline = &pipeline;
    REQUIRE(holds(spv2gcn_compile(compiler, small.bytes, small.size, &options), &small_elf));

    struct spv2gcn_push_constant_range range = {.offset_bytes = 0, .size_bytes = 128};
    pipeline.push_constant_ranges = &range;
    const struct spv2gcn_result *result =
        spv2gcn_compile(compiler, small.bytes, small.size, &options);
    spv2gcn_destroy(other);
    range.size_bytes = 0;
    REQUIRE(result->status == SPV2GCN_OK && !holds(result, &small_elf));
    REQUIRE(result->kernel->pipeline->push_constant_ranges[0].size_bytes == 128);
}

static void check_bad_pipelines(struct spv2gcn_compiler *compiler)
{
    static const struct spv2gcn_set_layout empty = {0}, broken = {.binding_count = 1};
    static const struct spv2gcn_vertex_binding unknown_rate = {.input_rate = 2};
    static const struct spv2gcn_color_attachment depth = {.format = 126};
    static const struct spv2gcn_pipeline cases[] = {
        {0},
        {sizeof cases[0], .parts = 1 << 30},
        {sizeof cases[0], .set_layouts = &empty, .set_layout_count = 1},
        {sizeof cases[0], SPV2GCN_SET_LAYOUTS, .set_layout_count = 1},
        {sizeof cases[0], SPV2GCN_SET_LAYOUTS, .set_layouts = &broken, .set_layout_count = 1},
        {sizeof cases[0], SPV2GCN_VERTEX_INPUT, .vertex_bindings = &unknown_rate,
         .vertex_binding_count = 1},
        {sizeof cases[0], SPV2GCN_COLOR_ATTACHMENTS, .color_attachments = &depth,
         .color_attachment_count = 1},
        {sizeof cases[0], .sample_count = 3},
    };
    struct spv2gcn_options options = defaults;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        options.pipeline = &cases[i];
        REQUIRE(failed(spv2gcn_check_options(compiler, &options), SPV2GCN_BAD_OPTIONS));
    }
}

static void check_bad_options(struct spv2gcn_compiler *compiler)
{
    static const struct spv2gcn_options cases[] = {
        {0, .target = "gfx900"},
        {sizeof defaults, .target = NULL},
        {sizeof defaults, "gfx900", .specialization_count = 1},
        {sizeof defaults, "gfx900", .emit = (enum spv2gcn_emit)7},
        {sizeof defaults, "gfx900", .memory_model = (enum spv2gcn_memory_model)3},
        {sizeof defaults, "gfx900", .flags = 1 << 30},
        {sizeof defaults, "gfx900", .abi = (enum spv2gcn_abi)3},
        {sizeof defaults, "gfx900", .lds_dma = (enum spv2gcn_lds_dma)3},
        {sizeof defaults, "gfx900", .clause_limit_count = 1},
        {sizeof defaults, "gfx900", .disabled_pass_count = 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        REQUIRE(failed(spv2gcn_compile(compiler, small.bytes, small.size, &cases[i]),
                       SPV2GCN_BAD_OPTIONS));
    REQUIRE(failed(spv2gcn_compile(compiler, small.bytes, small.size, NULL), SPV2GCN_BAD_OPTIONS));
    REQUIRE(failed(spv2gcn_compile(compiler, NULL, 0, &defaults), SPV2GCN_INVALID_INPUT));
}

static void load(const char *path, struct blob *module, struct blob *elf)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    module->size = fread(module->bytes, 1, MAX_BYTES, file);
    fclose(file);
    struct spv2gcn_compiler *compiler = spv2gcn_create();
    const struct spv2gcn_result *result = compile(compiler, module);
    REQUIRE(result->status == SPV2GCN_OK && result->output_bytes <= MAX_BYTES);
    elf->size = result->output_bytes;
    memcpy(elf->bytes, result->output, elf->size);
    spv2gcn_destroy(compiler);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(struct spv2gcn_compiler *);
    } checks[] = {
        {"reuse", check_reuse},
        {"warmth", check_warmth},
        {"threads", check_threads},
        {"input-lifetime", check_input_lifetime},
        {"other-versions", check_other_versions},
        {"bad-options", check_bad_options},
        {"pipeline", check_pipeline},
        {"bad-pipelines", check_bad_pipelines},
    };
    REQUIRE(argc == 4);
    load(argv[2], &small, &small_elf);
    load(argv[3], &large, &large_elf);
    for (size_t i = 0; i < sizeof checks / sizeof checks[0]; i++) {
        if (!strcmp(argv[1], checks[i].name)) {
            struct spv2gcn_compiler *compiler = spv2gcn_create();
            checks[i].run(compiler);
            spv2gcn_destroy(compiler);
            fwrite(small_elf.bytes, 1, small_elf.size, stdout);
        }
    }
    return 0;
}
