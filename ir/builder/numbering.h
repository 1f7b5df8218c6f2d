/* Stores values, and finds an equal one that is available.
 *
 * Equal operations have the same arguments, so each value lists the operations whose newest
 * argument it is. Most lists are empty or hold one, and lie in memory that was just touched. A hash
 * table takes the rest: constants, accesses, and what comes after a full list. Nothing is ever
 * removed. Every instruction takes this path, which is why it is inline. */
#ifndef IR_BUILDER_NUMBERING_H
#define IR_BUILDER_NUMBERING_H

#include "ir/builder/state.h"

#define HOT static inline __attribute__((always_inline))

enum { LONGEST_USER_LIST = 6 };

void grow_values(struct ir_builder *builder);
bool is_available_here(const struct ir_builder *builder, const struct ir_inst *inst);
/* The slot of the equal instruction, or a free one that the caller must fill. */
struct value_slot *find_access_slot(struct ir_builder *builder, const struct ir_inst *inst,
                                    const struct ir_access *access);

HOT ir_value push_value(struct ir_builder *builder, const struct ir_inst *inst,
                        struct ir_known_bits known)
{
    struct ir_function *function = builder->function;
    if (function->insts.count == function->insts.capacity)
        grow_values(builder);
    ir_value value = function->insts.count++;
    builder->known[value] = known;
    builder->users[value] = (struct user_links){0};
    function->insts.items[value] = *inst;
    return value;
}

HOT ir_value append(struct ir_builder *builder, const struct ir_inst *inst,
                    struct ir_known_bits known)
{
    ir_value value = push_value(builder, inst, known);
    struct ir_inst *insts = builder->function->insts.items;
    struct ir_block *block = ir_block(builder->function, builder->block);
    insts[value].block = builder->block;
    *(block->last ? &insts[block->last].next : &block->first) = value;
    block->last = value;
    return value;
}

/* Leaves out `aux`, which for an access is no more than an index. */
HOT bool is_alike(const struct ir_inst *a, const struct ir_inst *b)
{
    return !memcmp(a, b, offsetof(struct ir_inst, block)) &&
           !memcmp(a->args, b->args, sizeof a->args);
}

HOT bool is_available(const struct ir_builder *builder, ir_value value)
{
    const struct ir_inst *inst = inst_of(builder, value);
    return inst->block == builder->block || (value && is_available_here(builder, inst));
}

ir_value number_by_hash(struct ir_builder *builder, const struct ir_inst *inst,
                        struct ir_known_bits known);

/* Needs a current block. */
HOT ir_value number(struct ir_builder *builder, const struct ir_inst *inst,
                    struct ir_known_bits known)
{
    ir_value newest = max_u32(inst->args[0], inst->args[1]);
    ir_value first = builder->users[newest].first_user;
    unsigned length = 0;
    for (ir_value user = first; user; user = builder->users[user].next_user) {
        const struct ir_inst *old = inst_of(builder, user);
        if (old->aux == inst->aux && is_alike(old, inst) && is_available(builder, user))
            return user;
        if (++length == LONGEST_USER_LIST)
            return number_by_hash(builder, inst, known);
    }
    ir_value value = append(builder, inst, known);
    builder->users[value].next_user = first;
    builder->users[newest].first_user = value;
    return value;
}

#endif
