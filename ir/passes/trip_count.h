/* How often a counted loop repeats. */
#ifndef IR_PASSES_TRIP_COUNT_H
#define IR_PASSES_TRIP_COUNT_H

#include "ir/passes/replay.h"

enum { IR_UNKNOWN_TRIPS = INT32_MAX };

/* The most times that the loop's latch can run, if that is at most `limit`. With a `replay` that
 * stands at the header, values that have become constant count as constants. */
uint32_t ir_count_trips(const struct ir_function *function, uint32_t header, uint32_t limit,
                        struct ir_replay *replay);

#endif
