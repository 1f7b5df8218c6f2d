/* Remembers, during a replay, what recent loads and stores have shown memory to hold, so that a
 * load of the same bytes can be left out, and likewise a Pure call that is repeated. Invariant
 * loads are the builder's business. */
#ifndef IR_PASSES_KNOWN_MEMORY_H
#define IR_PASSES_KNOWN_MEMORY_H

#include "ir/alias.h"
#include "ir/passes/replay.h"

enum { IR_MAX_MEMORY_FACTS = 32 };

struct ir_memory_fact {
    struct ir_location location;
    ir_value value;
    uint32_t block; /* the old one where it was learnt */
};

struct ir_known_memory {
    uint32_t block, count;
    struct ir_memory_fact *facts; /* oldest first; their blocks dominate `block` */
};

void ir_known_memory_start(struct ir_known_memory *known, const struct ir_replay *replay);
/* Forgets what need not hold at the start of an old block. */
void ir_known_memory_enter(struct ir_known_memory *known, const struct ir_replay *replay,
                           uint32_t block);
/* Forgets what a memory instruction may change that the caller builds in its own way. */
void ir_known_memory_disturb(struct ir_known_memory *known, const struct ir_replay *replay,
                             const struct ir_inst *inst, const struct ir_access *access);
/* Builds a memory instruction, unless its result is known. */
ir_value ir_known_memory_emit(struct ir_known_memory *known, struct ir_replay *replay,
                              const struct ir_inst *inst, const struct ir_access *access);

#endif
