/* Which memory instructions must keep their order. Whatever removes, moves or merges an access asks
 * here, in the middle end and in the back end.
 *
 * As in Vulkan, two variables overlap only if both are Aliased, so Restrict adds nothing; the front
 * end also marks those that share a binding. A device address of unknown origin may point into any
 * buffer or image. Nothing conflicts with an invariant access. */
#ifndef IR_ALIAS_H
#define IR_ALIAS_H

#include "ir/ir.h"

/* As an `offset`: like no other, not even itself. */
#define IR_UNKNOWN_ORIGIN UINT32_MAX

/* What an instruction touches. */
struct ir_location {
    struct ir_access access;
    /* The address is the sum of these two and access.offset_bytes. They are any numbers that are
     * equal only for equal values, with 0 for a part that the address lacks. */
    uint32_t base, offset;
    uint16_t size_bytes; /* 0 if not known */
    bool writes;
    bool orders;    /* an acquire, a release or a barrier: no shared access may cross it */
    bool may_alias; /* of its object */
    const struct ir_effects *call; /* if set, it says what is touched */
};

/* A location that is known by its access alone. The caller may add the origin and the size. */
static inline struct ir_location ir_location_of(const struct ir_module *module,
                                                const struct ir_access *access, bool writes)
{
    return (struct ir_location){
        .access = *access,
        .offset = IR_UNKNOWN_ORIGIN,
        .writes = writes,
        .orders = access->space == IR_SPACE_NONE || access->ordering,
        .may_alias = access->object && module->objects.items[access->object].may_alias,
    };
}

/* The load itself, or the data of a store or atomic. */
static inline const struct ir_inst *ir_moved_value(const struct ir_function *function,
                                                   const struct ir_inst *inst)
{
    return inst->op == IR_load ? inst : ir_inst(function, inst->args[2]);
}

/* The instruction's operands must be the function's, but it need not be there itself. The origin is
 * made of IR values; a call's `base` is its argument list. */
struct ir_location ir_locate_with(const struct ir_module *module,
                                  const struct ir_function *function, const struct ir_inst *inst,
                                  const struct ir_access *access);

static inline struct ir_location ir_locate(const struct ir_module *module,
                                           const struct ir_function *function,
                                           const struct ir_inst *inst)
{
    return ir_locate_with(module, function, inst, ir_access(function, inst));
}

/* Whether the two addresses differ by their `offset_bytes` alone. */
static inline bool ir_same_origin(const struct ir_location *a, const struct ir_location *b)
{
    return a->base == b->base && a->offset == b->offset && a->offset != IR_UNKNOWN_ORIGIN &&
           a->access.space == b->access.space && (a->base || a->access.object == b->access.object);
}

/* Whether their order could matter at some pair of addresses. This is the question to ask across a
 * loop's back edge, where one value stands for several. */
bool ir_could_conflict(const struct ir_location *a, const struct ir_location *b);
/* Whether it could matter at the addresses that they have. */
bool ir_conflicts(const struct ir_location *a, const struct ir_location *b);

#endif
