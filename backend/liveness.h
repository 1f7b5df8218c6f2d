/* Which temporaries are live where, as counts of reads, so that it stays true when the
 * instructions of a block change places.
 *
 * A walk forward keeps a count for each temporary. A def sets it to the temporary's `reads`, an
 * arrival sets it at the start of a block, and each read takes one off. A temporary is live while
 * its count is not 0. A def that updates is a read. A phi's input is not; it is KEPT instead. */
#ifndef BACKEND_LIVENESS_H
#define BACKEND_LIVENESS_H

#include "backend/mir.h"

/* Added to a count whose temporary must last to the end of the block. */
enum { KEPT = 1 << 30 };

/* A temporary from an earlier block that is read in this one, or whose life stops or resumes here.
 * All others stay as they were at the end of the block that stands before. */
struct arrival {
    uint32_t temp, reads;
    uint32_t next; /* of the same block, or 0 */
};

struct block_entry {
    uint32_t first_arrival;
    int32_t growth[MIR_FILE_COUNT]; /* like an instruction's, for the arrivals */
};

struct liveness {
    struct block_entry *entries;     /* for each block, and one for the end */
    VECTOR(struct arrival) arrivals; /* from 1 */
};

#define for_each_arrival(liveness, block, arrival)                                  \
    for (const struct arrival *(arrival) =                                          \
             (liveness)->arrivals.items + (liveness)->entries[block].first_arrival; \
         (arrival)->temp; (arrival) = (liveness)->arrivals.items + (arrival)->next)

/* dead_code.c. After a change to what is read, this brings the function's liveness up to date. */
void recount_reads(struct mir_function *function);

/* liveness.c. Follows temporaries from block to block, for a walk that goes backward. */
struct tracer *start_tracing(struct mir_function *function);
/* Notes a read outside the temporary's own block. A NULL reader is a phi that the block feeds. */
void trace_import(struct tracer *tracer, uint32_t temp, uint32_t block, struct mir_inst *reader);
/* For a KEPT temporary whose def the walk has reached. */
void trace_life(struct tracer *tracer, uint32_t temp);
void trace_past_loop(struct tracer *tracer, uint32_t header);

/* demand.c. Registers are counted in two banks. */
enum bank { SGPR_BANK, VGPR_BANK, BANK_COUNT };

static inline enum bank bank_of(mir_operand operand)
{
    return operand.kind == ISA_VGPR ? VGPR_BANK : SGPR_BANK;
}

struct demand {
    int32_t registers[BANK_COUNT];
};

static inline struct demand larger_demand(struct demand a, struct demand b)
{
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        a.registers[bank] =
            a.registers[bank] > b.registers[bank] ? a.registers[bank] : b.registers[bank];
    return a;
}

/* For an instruction's `demand`, with room to add to it. */
static inline uint16_t saturated_demand(int32_t count)
{
    return (uint16_t)(count < INT16_MAX ? count : INT16_MAX);
}

/* Sets each instruction's `demand`, and returns the peak of each block; [0] is the function's. It
 * needs the instructions in the order in which their reads were counted. */
struct demand *measure_demand(struct mir_function *function);
/* The peak in one file. It needs the same order. */
uint32_t most_live(const struct mir_function *function, enum mir_file file);

#endif
