/* Moves the constant part of an address into the access, where it costs no instruction and shows
 * which accesses are neighbours. */
#ifndef IR_PASSES_ADDRESSES_H
#define IR_PASSES_ADDRESSES_H

#include "ir/passes/replay.h"

enum { IR_MAX_ANCHORS = 16 };

/* The offset of an access that was in bounds. It is rest + constant, modulo the width. */
struct ir_anchor {
    ir_value offset, rest;
    uint32_t constant, block;
};

/* Those of the accesses that dominate `block`, an old one. Both numbers start as 0. */
struct ir_anchors {
    uint32_t count, block;
    struct ir_anchor items[IR_MAX_ANCHORS];
};

/* False if ir_fold_address() would leave the instruction as it is. */
bool ir_may_fold_address(const struct ir_function *function, const struct ir_inst *inst);
/* Changes the copy of an old memory instruction that is about to be built, and its access. */
void ir_fold_address(const struct ir_replay *replay, struct ir_anchors *anchors,
                     struct ir_inst *inst, struct ir_access *access);

#endif
