/* Which memory instructions must keep their order. Every pass that removes, moves or merges an
 * access asks here. */
#ifndef IR_PASSES_ALIAS_H
#define IR_PASSES_ALIAS_H

#include "ir/ir.h"

/* What a memory instruction touches. */
struct ir_location {
    struct ir_access access;
    ir_value base, offset;
    uint8_t size_bytes;
    bool writes;
    bool orders; /* an acquire, a release or a barrier: no shared access may cross it */
};

/* Whether an access may be merged or split. */
static inline bool ir_is_plain(const struct ir_access *access)
{
    return !(access->flags & (IR_VOLATILE | IR_ATOMIC)) && !access->ordering;
}

/* The load itself, or the data of a store or atomic. */
static inline const struct ir_inst *ir_moved_value(const struct ir_function *function,
                                                   const struct ir_inst *inst)
{
    return inst->op == IR_load ? inst : ir_inst(function, inst->args[2]);
}

/* The instruction's operands must be the function's, but it need not be there itself. */
static inline struct ir_location ir_locate_with(const struct ir_function *function,
                                                const struct ir_inst *inst,
                                                const struct ir_access *access)
{
    if (access->space == IR_SPACE_NONE)
        return (struct ir_location){.access = *access, .orders = true};
    const struct ir_inst *moved = ir_moved_value(function, inst);
    return (struct ir_location){
        .access = *access,
        .base = inst->args[0],
        .offset = inst->args[1],
        .size_bytes = (uint8_t)(ir_type_bits(moved->type) / 8 * moved->components),
        .writes = ir_has(inst, IR_WRITES),
        .orders = access->ordering != 0,
    };
}

static inline struct ir_location ir_locate(const struct ir_function *function,
                                           const struct ir_inst *inst)
{
    return ir_locate_with(function, inst, ir_access(function, inst));
}

/* Whether the two addresses differ by their `offset_bytes` alone. */
static inline bool ir_same_origin(const struct ir_location *a, const struct ir_location *b)
{
    return a->base == b->base && a->offset == b->offset && a->access.space == b->access.space &&
           (a->base || a->access.object == b->access.object);
}

/* Whether their order could matter at some pair of addresses. */
bool ir_could_conflict(const struct ir_module *module, const struct ir_location *a,
                       const struct ir_location *b);
/* Whether it could matter at the addresses that they have. */
bool ir_conflicts(const struct ir_module *module, const struct ir_location *a,
                  const struct ir_location *b);

#endif
