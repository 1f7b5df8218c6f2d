/* usage: time-spv2gcn TARGET, then a line of "WAVE FILE.spv" for each module
 * Times the library from SPIR-V in memory to an ELF in memory. Exits with 3 if it refuses a module.
 */
#include <stdio.h>
#include <stdlib.h>

#include "driver/spv2gcn.h"
#include "tests/bench/measure.h"

enum { MAX_PASSES = 64, EXIT_REFUSED = 3 };

struct job {
    struct spv2gcn_compiler *compiler;
    struct spv2gcn_options options;
    struct spv2gcn_pipeline pipeline;
    struct spv2gcn_vertex_attribute attributes[MAX_ATTRIBUTES];
    uint32_t *words;
    size_t word_count;
};

static const struct spv2gcn_result *compile(const struct job *job)
{
    const struct spv2gcn_result *result =
        spv2gcn_compile(job->compiler, job->words, 4 * job->word_count, &job->options);
    if (result->status == SPV2GCN_OK)
        return result;
    if (result->status == SPV2GCN_INTERNAL_ERROR)
        give_up(result->message);
    fprintf(stderr, "%s\n", result->message);
    exit(EXIT_REFUSED);
}

/* Gives a vertex shader the input that time-radv gives it. The other defaults agree already. */
static void interleave_attributes(struct job *job)
{
    static const struct spv2gcn_vertex_binding buffer = {.stride_bytes = VERTEX_BYTES};
    const struct spv2gcn_pipeline *defaults = compile(job)->kernel->pipeline;
    for (size_t i = 0; i < defaults->vertex_attribute_count; i++) {
        job->attributes[i] = defaults->vertex_attributes[i];
        job->attributes[i].binding = buffer.binding;
        job->attributes[i].offset_bytes = ATTRIBUTE_BYTES * job->attributes[i].location;
    }
    job->pipeline = (struct spv2gcn_pipeline){
        .struct_size = sizeof job->pipeline,
        .parts = SPV2GCN_VERTEX_INPUT,
        .vertex_bindings = &buffer,
        .vertex_binding_count = 1,
        .vertex_attributes = job->attributes,
        .vertex_attribute_count = defaults->vertex_attribute_count,
    };
    if (defaults->vertex_attribute_count)
        job->options.pipeline = &job->pipeline;
}

static uint64_t best_time_ns(const struct job *job)
{
    uint64_t best = UINT64_MAX;
    for (int run = 0; run < TIMED_RUNS; run++) {
        uint64_t start = cpu_ns();
        compile(job);
        uint64_t took = cpu_ns() - start;
        best = took < best ? took : best;
    }
    return best;
}

/* By the wall clock, since reading the CPU clock is a system call and some passes are shorter. */
static void print_pass_times(struct job job)
{
    uint64_t best[MAX_PASSES];
    const struct spv2gcn_result *result = NULL;
    job.options.clock_ns = wall_ns;
    for (int run = 0; run < TIMED_RUNS; run++) {
        result = compile(&job);
        if (result->pass_time_count > MAX_PASSES)
            give_up("too many passes");
        for (size_t i = 0; i < result->pass_time_count; i++)
            if (!run || result->pass_times[i].nanoseconds < best[i])
                best[i] = result->pass_times[i].nanoseconds;
    }
    for (size_t i = 0; i < result->pass_time_count; i++)
        printf("%s\"%s\": %.3f", i ? ", " : "", result->pass_times[i].name, (double)best[i] / 1e3);
}

static void answer(struct job job)
{
    interleave_attributes(&job);
    const struct spv2gcn_kernel *kernel = compile(&job)->kernel;
    printf("{\"wave\": %u, \"instructions\": %u, \"code_bytes\": %u, \"waves_per_simd\": %u, "
           "\"spilled_vgprs\": %u, \"spilled_sgprs\": %u",
           kernel->wave_size, kernel->instructions, kernel->code_bytes, kernel->waves_per_simd,
           kernel->spilled_vgprs, kernel->spilled_sgprs);
    printf(", \"stage\": \"%s\", \"limiter\": \"%s\"", kernel->stage, kernel->occupancy_limiter);
    printf(", \"compile_us\": %.3f, \"pass_us\": {", (double)best_time_ns(&job) / 1e3);
    print_pass_times(job);
    putchar('}');
    job.options.emit = SPV2GCN_EMIT_ASM;
    end_answer(compile(&job)->output);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        give_up("usage: time-spv2gcn TARGET");
    struct job job = {
        .compiler = spv2gcn_create(),
        .options = {.struct_size = sizeof job.options, .target = argv[1], .abi = SPV2GCN_ABI_PAL},
    };
    if (!job.compiler)
        give_up("out of memory");
    for (const char *request; (request = next_request());) {
        char *space;
        job.options.wave_size = (uint32_t)strtoul(request, &space, 10);
        job.words = read_words(space + 1, &job.word_count);
        answer(job);
        free(job.words);
    }
    spv2gcn_destroy(job.compiler);
    return 0;
}
