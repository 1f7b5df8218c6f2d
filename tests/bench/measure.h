/* The method that both timers share, so that their figures can be compared: one run to warm up,
 * then the best of a few by the thread's CPU time. Each timer prints one JSON object. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include <stddef.h>
#include <stdint.h>

enum { TIMED_RUNS = 3 };

/* The attributes are interleaved in one buffer, as most programs have them, by their locations. */
enum { MAX_ATTRIBUTES = 32, ATTRIBUTE_BYTES = 16, VERTEX_BYTES = ATTRIBUTE_BYTES * MAX_ATTRIBUTES };

uint64_t cpu_ns(void);
uint64_t wall_ns(void);
uint32_t *read_words(const char *path, size_t *word_count);
_Noreturn void give_up(const char *why);

#endif
