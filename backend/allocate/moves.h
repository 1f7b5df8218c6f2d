/* Instructions that move one dword between any two places. */
#ifndef BACKEND_ALLOCATE_MOVES_H
#define BACKEND_ALLOCATE_MOVES_H

#include "backend/allocate/allocate.h"

/* Whole-wave VGPRs count as VGPRs here. */
struct location {
    bool is_constant;
    uint8_t file;
    uint32_t number; /* or the constant */
};

struct mover {
    struct mir_function *function;
    struct mir_block *block;
    struct mir_inst *position; /* moves go before this */
    struct mir_inst *latest;   /* of those emitted there */
    uint32_t slots_offset_bytes;
};

void emit_move(struct mover *mover, struct location to, struct location from);
void emit_swap(struct mover *mover, uint32_t vgpr, uint32_t other);
/* Where a value from that place can wait while a cycle of moves is resolved. */
struct location spare_location(struct mover *mover, struct location like);

#endif
