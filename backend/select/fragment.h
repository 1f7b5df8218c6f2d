/* The fragment stage: helper lanes, interpolation and exports. */
#ifndef BACKEND_SELECT_FRAGMENT_H
#define BACKEND_SELECT_FRAGMENT_H

#include "backend/select/selector.h"

struct fragment_stage {
    uint8_t interpolants[IR_SLOT_COUNT]; /* the hardware's number for each slot that is read */
    mir_operand covered;                 /* EXEC at launch */
    bool has_helpers;                    /* now */
    /* Helper lanes are turned off in this block: after that value, or first if it is 0. */
    uint32_t last_quad_block;
    ir_value last_quad_value;
};

/* fragment.c */
void begin_fragment_stage(struct selector *s);
/* Call with 0 after a block's phis, and after each value. */
void end_helpers_if_done(struct selector *s, ir_value value);
mir_operand select_fragment_input(struct selector *s, const struct ir_inst *inst);

/* fragment_exports.c */
void finish_fragment_stage(struct selector *s);

#endif
