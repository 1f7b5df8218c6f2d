/* Finds the accesses of a block that differ from a leader only in `offset_bytes`, and could move as
 * far as it: loads up and stores down. A window bounds the search. */
#ifndef IR_PASSES_NEIGHBOURS_H
#define IR_PASSES_NEIGHBOURS_H

#include "ir/alias.h"

enum { IR_NEIGHBOUR_WINDOW = 48 };

struct ir_site {
    struct ir_location location;
    ir_value value;
    ir_value previous; /* for the caller's use */
    bool is_free;      /* may still be merged */
};

/* Its place counts slots, from some way before the leader. */
struct ir_neighbour {
    struct ir_site *site;
    uint32_t start, end;
};

struct ir_neighbours {
    const struct ir_module *module;
    const struct ir_survey *survey;
    enum ir_op op;
    uint32_t slot_bytes;
    uint32_t next_access, block;
    VECTOR(struct ir_site) sites;                       /* the block's, in order */
    struct ir_neighbour found[IR_NEIGHBOUR_WINDOW + 1]; /* by `start` */
    uint32_t found_count;
};

/* `op` is IR_load or IR_store. Slots of one byte are for b8 and b16 accesses, of four for b32. */
void ir_start_neighbours(struct ir_neighbours *neighbours, const struct ir_module *module,
                         enum ir_op op, uint32_t slot_bytes);
/* Lists the sites of the next block in which two are free; returns false if there is none. Earlier
 * blocks may have been changed. */
bool ir_next_sites(struct ir_neighbours *neighbours);
/* The leader indexes a free site, and is among those found. */
void ir_find_neighbours(struct ir_neighbours *neighbours, uint32_t leader);
/* The facts of an access at `slot` that does the work of all these. */
struct ir_access ir_strictest_access(const struct ir_neighbours *neighbours,
                                     const struct ir_neighbour *members, uint32_t count,
                                     uint32_t slot);

#endif
