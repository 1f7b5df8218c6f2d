/* The hardware's counters of outstanding operations, and the instructions that wait on them. */
#ifndef BACKEND_WAITS_COUNTERS_H
#define BACKEND_WAITS_COUNTERS_H

#include "backend/mir.h"

/* gfx12 has them all. Before that, several are one. */
enum counter { LOADS, SAMPLES, STORES, LDS, SCALARS, EXPORTS, COUNTER_COUNT };

enum { NO_WAIT = UINT8_MAX };

/* How many operations may still be outstanding on each counter. */
struct wait {
    uint8_t counts[COUNTER_COUNT];
};

static inline struct wait no_wait(void)
{
    return (struct wait){{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}};
}

static inline bool waits_for_any(struct wait wait)
{
    struct wait none = no_wait();
    return memcmp(&wait, &none, sizeof wait) != 0;
}

struct counters {
    uint8_t serving[COUNTER_COUNT]; /* the one that does each one's job on this target */
    uint8_t most[COUNTER_COUNT];    /* the largest count that can be waited for */
};

struct counters counters_of(const struct isa_target *target);
void remove_waits(struct mir_block *block);
void insert_wait(struct mir_function *function, struct mir_block *block, struct mir_inst *before,
                 struct wait wait);

#endif
