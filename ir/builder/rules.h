/* The algebraic rules, and what they match with.
 *
 * A rule gets an operation whose width the back end takes, whose result is not a constant by its
 * known bits, and whose constant stands second if it commutes. It returns an equal value, or 0.
 * Rules go one way: to fewer or cheaper operations, or constants further out. */
#ifndef IR_BUILDER_RULES_H
#define IR_BUILDER_RULES_H

#include "ir/builder/state.h"

typedef ir_value rewrite_rule(struct ir_builder *builder, const struct ir_inst *inst);

/* rules_arithmetic.c */
rewrite_rule rewrite_iadd, rewrite_isub, rewrite_imul, rewrite_umul24, rewrite_umul_high,
    rewrite_division, rewrite_extreme;
/* Splits a value into a rest and a constant that is added to it, which may be 0. */
uint64_t split_addend(struct ir_builder *builder, ir_value *value);
/* rules_bits.c */
rewrite_rule rewrite_and, rewrite_or, rewrite_xor, rewrite_not, rewrite_shift, rewrite_field;
/* rules_choice.c */
rewrite_rule rewrite_select, rewrite_equality, rewrite_order, rewrite_constant_choice,
    rewrite_sint_to_float, rewrite_inverse_ballot, rewrite_lanes_below, rewrite_lane_read;
/* rules_halves.c */
rewrite_rule rewrite_extend, rewrite_trunc, rewrite_high32, rewrite_pack64, split_in_halves;
/* rules_packed.c */
rewrite_rule rewrite_pack16, rewrite_pk_fadd;
/* rules_float.c */
rewrite_rule rewrite_fadd, rewrite_fmul, rewrite_ffma, rewrite_frcp, rewrite_fneg, rewrite_fabs,
    rewrite_float_extreme, rewrite_fsaturate, rewrite_rounding, rewrite_float_comparison;

/* The instruction, if it has this operation; else NULL. */
static inline const struct ir_inst *match(const struct ir_builder *builder, ir_value value,
                                          enum ir_op op)
{
    const struct ir_inst *inst = inst_of(builder, value);
    return inst->op == op ? inst : NULL;
}

/* A value of the form op(rest, constant); `rest` is 0 if it has another. */
struct constant_use {
    ir_value rest;
    uint64_t constant;
};

static inline struct constant_use match_constant_use(const struct ir_builder *builder,
                                                     ir_value value, enum ir_op op)
{
    const struct ir_inst *inst = inst_of(builder, value);
    if (inst->op != op || !is_constant(builder, inst->args[1]))
        return (struct constant_use){0};
    return (struct constant_use){inst->args[0], constant_of(builder, inst->args[1])};
}

/* If `value` is op(known, x) or op(x, known), x; else 0. */
static inline ir_value match_other(const struct ir_builder *builder, ir_value value, enum ir_op op,
                                   ir_value known)
{
    const struct ir_inst *inst = inst_of(builder, value);
    if (inst->op != op)
        return 0;
    if (inst->args[0] == known)
        return inst->args[1];
    return inst->args[1] == known ? inst->args[0] : 0;
}

static inline bool equals(const struct ir_builder *builder, ir_value value, uint64_t bits)
{
    return is_constant(builder, value) && constant_of(builder, value) == bits;
}

/* Whether `a` is plainly not(b). */
static inline bool is_inverse(const struct ir_builder *builder, ir_value a, ir_value b)
{
    const struct ir_inst *inst = inst_of(builder, a);
    return inst->op == IR_not ? inst->args[0] == b : ir_are_opposite(inst, inst_of(builder, b));
}

/* The bits that may be set, which is also the largest that the value can be. */
static inline uint64_t possible_bits(const struct ir_builder *builder, ir_value value)
{
    return ~builder->known[value].zeros;
}

static inline bool is_non_negative(const struct ir_builder *builder, ir_value value)
{
    return builder->known[value].zeros & sign_bit(type_of(builder, value));
}

/* Signed bounds have their sign bit flipped, so that they compare as unsigned numbers. */
struct range {
    uint64_t lowest, highest;
};

static inline struct range range_of(const struct ir_builder *builder, ir_value value,
                                    bool is_signed)
{
    struct ir_known_bits known = builder->known[value];
    uint64_t flip =
        (known.zeros | known.ones) & (is_signed ? sign_bit(type_of(builder, value)) : 0);
    return (struct range){known.ones ^ flip, ~known.zeros ^ flip};
}

#endif
