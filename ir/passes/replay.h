/* Rebuilds the module's function through a fresh builder, so that whatever a pass changes is folded
 * and deduplicated with the rest. Phis become variables. A pass either hands ir_replay_function()
 * its way to copy an instruction, or walks the blocks itself with the finer steps. */
#ifndef IR_PASSES_REPLAY_H
#define IR_PASSES_REPLAY_H

#include "ir/builder.h"

struct ir_replay;
/* Returns the new value of an old instruction, or 0 if it has none. */
typedef ir_value ir_replay_hook(struct ir_replay *replay, ir_value old);

struct ir_replay {
    struct ir_module *module;
    const struct ir_function *old;
    struct ir_builder *builder;
    ir_value *values;           /* by old value; 0 for what ir_replay_lookup() must find */
    ir_variable *phi_variables; /* by old value */
    ir_label *labels;           /* by old block; 0 until something jumps there */
    uint32_t falls_into;        /* the old block that continues the current new one */
    ir_replay_hook *copy;       /* ir_replay_copy(), unless the pass sets another */
    ir_replay_hook *fetch;      /* finds a value that `copy` left at 0 */
    void *pass;
};

/* `growth` is about how many more instructions the new function will have. */
void ir_replay_start(struct ir_replay *replay, struct ir_module *module, uint32_t growth);
void ir_replay_finish(struct ir_replay *replay);
/* All blocks as they are, and then ir_replay_finish(). */
void ir_replay_function(struct ir_replay *replay);

ir_value ir_replay_lookup(struct ir_replay *replay, ir_value old);

static inline ir_value ir_replay_value(struct ir_replay *replay, ir_value old)
{
    ir_value value = replay->values[old];
    return !value == !old ? value : ir_replay_lookup(replay, old);
}

void ir_replay_lists(struct ir_replay *replay, const struct ir_inst *old, struct ir_inst *copy);

/* Makes a copy of the old instruction that reads new values. */
static inline void ir_replay_operands(struct ir_replay *replay, const struct ir_inst *old,
                                      struct ir_inst *copy)
{
    *copy = *old;
    if (ir_has(old, IR_TAKES_LISTS)) {
        ir_replay_lists(replay, old, copy);
        return;
    }
    copy->args[0] = ir_replay_value(replay, old->args[0]);
    copy->args[1] = ir_replay_value(replay, old->args[1]);
    copy->args[2] = ir_replay_value(replay, old->args[2]);
    copy->args[3] = ir_replay_value(replay, old->args[3]);
}

ir_value ir_replay_copy(struct ir_replay *replay, ir_value old);

/* Copies an instruction in the pass's way. What that builds takes the old one's position. */
static inline ir_value ir_replay_instruction(struct ir_replay *replay, ir_value old)
{
    if (replay->old->position_marks.count)
        ir_set_position(ir_builder_function(replay->builder), ir_position(replay->old, old));
    return replay->copy(replay, old);
}

/* Starts an old block, but not its loop. Returns whether it is reached. */
bool ir_replay_place(struct ir_replay *replay, uint32_t block);
/* The same, and a header begins its loop. */
bool ir_replay_enter(struct ir_replay *replay, uint32_t block);
/* Passes over a block that is not reached, or over its whole loop if it is a header. Returns the
 * next block. */
uint32_t ir_replay_skip(struct ir_replay *replay, uint32_t block);
void ir_replay_instructions(struct ir_replay *replay, uint32_t block);
/* Ends the block as the old one ended; a latch ends its loop. */
void ir_replay_leave(struct ir_replay *replay, uint32_t block);

void ir_replay_set_phi(struct ir_replay *replay, ir_value phi, ir_value value);
/* Gives the phis of `to` the values of the edge from `from`. */
void ir_replay_edge(struct ir_replay *replay, uint32_t from, uint32_t to);
void ir_replay_jump(struct ir_replay *replay, uint32_t from, uint32_t to);

#endif
