/* usage: measure-growth TARGET FILE.spv RUNS
 * Prints, as JSON, the CPU time and the memory that the library needs for a module, pass by pass.
 * Memory is what the compiler holds from malloc, so a process's own floor cannot flatter a ratio.
 * Times are the mean of the runs. Each has a new compiler and new pages, as a build would. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/spv2gcn.h"
#include "tests/bench/measure.h"

enum { MAX_PASSES = 64, MAPPED_FROM_BYTES = 64 * 1024 };

/* The library reads its clock before and after each pass, which is our chance to look at the heap.
 * Arenas keep what they take until a later pass, so the peak is at one of those moments. */
static size_t heap_at_reading[2 * MAX_PASSES], reading_count;

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static uint64_t cpu_ns_noting_heap(void)
{
    if (reading_count == 2 * (size_t)MAX_PASSES)
        give_up("too many passes");
    heap_at_reading[reading_count++] = heap_bytes();
    return cpu_ns();
}

struct job {
    struct spv2gcn_compiler *compiler;
    struct spv2gcn_options options;
    uint32_t *words;
    size_t word_count;
    uint64_t total_ns, pass_ns[MAX_PASSES];
};

static const struct spv2gcn_result *compile(struct job *job)
{
    spv2gcn_destroy(job->compiler);
    uint64_t start = cpu_ns();
    job->compiler = spv2gcn_create();
    if (!job->compiler)
        give_up("out of memory");
    const struct spv2gcn_result *result =
        spv2gcn_compile(job->compiler, job->words, 4 * job->word_count, &job->options);
    job->total_ns += cpu_ns() - start;
    if (result->status != SPV2GCN_OK)
        give_up(result->message);
    for (size_t i = 0; i < result->pass_time_count; i++)
        job->pass_ns[i] += result->pass_times[i].nanoseconds;
    return result;
}

int main(int argc, char **argv)
{
    unsigned long long runs = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;
    if (!runs)
        give_up("usage: measure-growth TARGET FILE.spv RUNS");
    struct job job = {.options = {.struct_size = sizeof job.options,
                                  .target = argv[1],
                                  .clock_ns = cpu_ns_noting_heap}};
    job.words = read_words(argv[2], &job.word_count);
    mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES);
    size_t floor = heap_bytes();

    /* The first run is for the heap, and brings the program's own pages in. */
    const struct spv2gcn_result *result = compile(&job);
    job.options.clock_ns = cpu_ns;
    job.total_ns = 0;
    memset(job.pass_ns, 0, sizeof job.pass_ns);
    for (unsigned long long run = 0; run < runs; run++)
        result = compile(&job);

    printf("{\"ns\": %llu, \"instructions\": %u, \"passes\": {", job.total_ns / runs,
           result->kernel->instructions);
    for (size_t i = 0; i < result->pass_time_count; i++)
        printf("%s\"%s\": [%llu, %zu]", i ? ", " : "", result->pass_times[i].name,
               job.pass_ns[i] / runs, heap_at_reading[2 * i + 1] - floor);
    puts("}}");
    spv2gcn_destroy(job.compiler);
    free(job.words);
    return 0;
}
