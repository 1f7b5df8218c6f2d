/* Which temporaries are live where. */
#ifndef BACKEND_LIVENESS_H
#define BACKEND_LIVENESS_H

#include "backend/mir.h"

/* Live sets have a bit for each temporary that is used outside its own block. */
struct liveness {
    uint32_t words;
    uint32_t *bit;     /* of each temporary; 64 * words or more if it has none */
    uint32_t *temp;    /* of each bit */
    uint64_t *live_in; /* a set for each block, without its phis */
};

/* Also marks, in each instruction, the dwords that die there. */
struct liveness find_liveness(struct mir_function *function);

/* demand.c. Sets each instruction's `demand`, and returns the most VGPRs that are live at once. */
uint32_t measure_demand(struct mir_function *function, const struct liveness *liveness);

static inline bool leaves_block(const struct liveness *liveness, uint32_t temp)
{
    return liveness->bit[temp] < 64 * liveness->words;
}

static inline uint64_t *live_into(const struct liveness *liveness, uint32_t block)
{
    return liveness->live_in + (size_t)block * liveness->words;
}

#endif
