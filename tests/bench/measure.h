/* The method that both timers share, so that their figures can be compared: one run to warm up,
 * then the best of a few by the thread's CPU time.
 *
 * A timer takes a request on each line of its input. It answers with a JSON object on one line,
 * whose last member is the size of the listing that follows. If it gives up on a module, it ends.
 */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include <stddef.h>
#include <stdint.h>

enum { TIMED_RUNS = 3 };

/* The attributes are interleaved in one buffer, as most programs have them, by their locations. */
enum { MAX_ATTRIBUTES = 32, ATTRIBUTE_BYTES = 16, VERTEX_BYTES = ATTRIBUTE_BYTES * MAX_ATTRIBUTES };

uint64_t cpu_ns(void);
uint64_t wall_ns(void);
/* The next line without its end, or NULL. The timer dies if it takes minutes over a request. */
const char *next_request(void);
void end_answer(const char *listing);
uint32_t *read_words(const char *path, size_t *word_count);
_Noreturn void give_up(const char *why);

#endif
