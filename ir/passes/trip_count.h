/* How often a counted loop repeats. */
#ifndef IR_PASSES_TRIP_COUNT_H
#define IR_PASSES_TRIP_COUNT_H

#include "ir/passes/replay.h"

enum { IR_UNKNOWN_TRIPS = INT32_MAX };

struct ir_trips {
    uint32_t count; /* the most times that the latch can run */
    uint32_t end;   /* the last iteration stops before this block */
};

/* The count is IR_UNKNOWN_TRIPS unless it is at most `limit`. With a `replay` that stands at the
 * header, values that have become constant count as constants. */
struct ir_trips ir_count_trips(const struct ir_function *function, uint32_t header, uint32_t limit,
                               struct ir_replay *replay);

#endif
