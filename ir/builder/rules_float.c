/* Rules for floats. Until ir_assume_finite(), no arithmetic loses a NaN or an infinity, so tests
 * for them work without any execution mode. Each rule names the freedom that it needs; the others
 * are exact. */
#include "ir/builder/rules.h"

static uint64_t one(enum ir_type type)
{
    static const uint64_t ones[] = {
        [IR_B16] = 0x3c00, [IR_B32] = 0x3f800000, [IR_B64] = 0x3ff0000000000000};
    return ones[type];
}

static bool is_relaxed(const struct ir_inst *inst)
{
    return !(inst->flags & (IR_EXACT | IR_KEEP_SPECIALS));
}

/* Whether `inst`, which would only pass `value` on, has no denormal that it must flush. */
static bool needs_no_flush(const struct ir_builder *builder, const struct ir_inst *inst,
                           ir_value value)
{
    const struct ir_float_mode *mode = float_mode(builder, inst->type);
    enum ir_op source = inst_of(builder, value)->op;
    return mode->keep_denormals || (mode->flush_is_optional && is_relaxed(inst)) ||
           source == IR_fadd || source == IR_fmul || source == IR_ffma ||
           source == IR_sint_to_float || source == IR_uint_to_float;
}

/* Adding +0 changes nothing but the sign of -0. */
static bool adds_nothing(const struct ir_builder *builder, const struct ir_inst *inst,
                         ir_value addend)
{
    return equals(builder, addend, sign_bit(inst->type)) ||
           (equals(builder, addend, 0) && is_relaxed(inst));
}

ir_value rewrite_fadd(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0];
    const struct ir_inst *negation = match(builder, inst->args[1], IR_fneg);
    const struct ir_inst *first = match(builder, a, IR_fneg);
    if (first && negation && is_relaxed(inst))
        return ir_unary(builder, IR_fneg,
                        ir_binary(builder, IR_fadd, first->args[0], negation->args[0]));
    return adds_nothing(builder, inst, inst->args[1]) && needs_no_flush(builder, inst, a) ? a : 0;
}

/* -value, if that takes no operation; else 0. */
static ir_value free_negation(struct ir_builder *builder, ir_value value)
{
    bool is_free = match(builder, value, IR_fneg) || is_constant(builder, value);
    return is_free ? ir_unary(builder, IR_fneg, value) : 0;
}

static bool is_normal_constant(const struct ir_builder *builder, ir_value value)
{
    enum ir_type type = type_of(builder, value);
    uint64_t exponent_mask = one(type) | sign_bit(type) >> 1;
    uint64_t exponent = constant_of(builder, value) & exponent_mask;
    return is_constant(builder, value) && exponent && exponent != exponent_mask;
}

/* (x * c) * d = x * (c * d), which reassociates. */
static ir_value merge_factors(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *inner = match(builder, inst->args[0], IR_fmul);
    if (!inner || !is_relaxed(inst) || !is_relaxed(inner) ||
        float_mode(builder, inst->type)->round_toward_zero ||
        !is_normal_constant(builder, inner->args[1]) || !is_normal_constant(builder, inst->args[1]))
        return 0;
    ir_value factor = ir_binary(builder, IR_fmul, inner->args[1], inst->args[1]);
    if (!is_normal_constant(builder, factor))
        return 0;
    return ir_binary(builder, IR_fmul, inner->args[0], factor);
}

/* Asked last, by a rule that would otherwise fire: a "not yet" makes a rebuild worth while. */
static bool may_assume_finite(struct ir_builder *builder)
{
    builder->function->is_folded &= builder->assumes_finite;
    return builder->assumes_finite;
}

/* x * 0 = 0, and x * (c ? 1 : 0) = c ? x : 0, for a finite x and zeros of either sign. */
static ir_value multiply_by_zero(struct ir_builder *builder, const struct ir_inst *inst)
{
    if (equals(builder, inst->args[1], 0) || equals(builder, inst->args[1], sign_bit(inst->type)))
        return may_assume_finite(builder) ? ir_const(builder, inst->type, 0) : 0;
    for (unsigned i = 0; i < 2; i++) {
        const struct ir_inst *choice = match(builder, inst->args[i], IR_select);
        ir_value other = inst->args[1 - i];
        if (!choice || !needs_no_flush(builder, inst, other))
            continue;
        ir_value if_true = choice->args[1], if_false = choice->args[2];
        if (equals(builder, if_true, one(inst->type)) && equals(builder, if_false, 0) &&
            may_assume_finite(builder))
            return ir_ternary(builder, IR_select, choice->args[0], other, if_false);
        if (equals(builder, if_false, one(inst->type)) && equals(builder, if_true, 0) &&
            may_assume_finite(builder))
            return ir_ternary(builder, IR_select, choice->args[0], if_true, other);
    }
    return 0;
}

/* -x * y = -(x * y), so that products that differ in sign are one value. */
static ir_value move_sign_out(struct ir_builder *builder, ir_value a, ir_value b)
{
    const struct ir_inst *negation = match(builder, a, IR_fneg);
    if (!negation)
        return 0;
    ir_value negated = free_negation(builder, b);
    ir_value product = ir_binary(builder, IR_fmul, negation->args[0], negated ? negated : b);
    return negated ? product : ir_unary(builder, IR_fneg, product);
}

ir_value rewrite_fmul(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (equals(builder, b, one(inst->type)) && needs_no_flush(builder, inst, a))
        return a;
    if (equals(builder, b, one(inst->type) | sign_bit(inst->type)) &&
        needs_no_flush(builder, inst, a))
        return ir_unary(builder, IR_fneg, a);
    ir_value value = is_relaxed(inst) ? multiply_by_zero(builder, inst) : 0;
    if (!value)
        value = move_sign_out(builder, a, b);
    if (!value)
        value = move_sign_out(builder, b, a);
    return value ? value : merge_factors(builder, inst);
}

static bool is_normal_power_of_two(const struct ir_builder *builder, ir_value value)
{
    enum ir_type type = type_of(builder, value);
    return is_normal_constant(builder, value) &&
           !(constant_of(builder, value) & low_bits(lowest_bit(one(type))));
}

/* The product of two constants, if it has no rounding for a fused operation to save; else 0. */
static ir_value exact_product(struct ir_builder *builder, ir_value a, ir_value b)
{
    if (!is_normal_constant(builder, a) || !is_constant(builder, b))
        return 0;
    bool is_zero = equals(builder, b, 0);
    if (!is_zero && !is_normal_power_of_two(builder, a) && !is_normal_power_of_two(builder, b))
        return 0;
    ir_value product = ir_binary(builder, IR_fmul, a, b);
    bool is_in_range = is_normal_constant(builder, product) &&
                       !float_mode(builder, type_of(builder, a))->round_toward_zero;
    return is_zero || is_in_range ? product : 0;
}

ir_value rewrite_ffma(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1], c = inst->args[2];
    if (equals(builder, b, one(inst->type)))
        return ir_binary(builder, IR_fadd, a, c);
    ir_value product = exact_product(builder, a, b);
    if (product)
        return ir_binary(builder, IR_fadd, product, c);
    return adds_nothing(builder, inst, c) ? ir_binary(builder, IR_fmul, a, b) : 0;
}

/* 1 / sqrt(x) = rsq(x), and the reverse, which round once. A b64 one is only an estimate. */
ir_value rewrite_frcp(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *inner = inst_of(builder, inst->args[0]);
    if ((inner->op != IR_fsqrt && inner->op != IR_frsq) || inst->type == IR_B64 ||
        !is_relaxed(inst) || !is_relaxed(inner))
        return 0;
    return ir_unary(builder, inner->op == IR_fsqrt ? IR_frsq : IR_fsqrt, inner->args[0]);
}

ir_value rewrite_fneg(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *inner = match(builder, inst->args[0], IR_fneg);
    return inner ? inner->args[0] : 0;
}

ir_value rewrite_fabs(struct ir_builder *builder, const struct ir_inst *inst)
{
    const struct ir_inst *inner = inst_of(builder, inst->args[0]);
    if (inner->op != IR_fneg && inner->op != IR_fabs)
        return 0;
    return ir_unary(builder, IR_fabs, inner->args[0]);
}

/* min(max(x, 0), 1) is a saturation. In the other order a NaN gives 1, so that must be relaxed. */
ir_value rewrite_float_extreme(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (a == b)
        return needs_no_flush(builder, inst, a) ? a : 0;
    const struct ir_inst *same = match(builder, a, inst->op);
    if (same && is_relaxed(inst) && is_relaxed(same) && is_constant(builder, b) &&
        is_constant(builder, same->args[1]))
        return ir_binary(builder, inst->op, same->args[0],
                         ir_binary(builder, inst->op, same->args[1], b));
    bool is_bound = equals(builder, b, inst->op == IR_fmin ? one(inst->type) : 0);
    if (!is_bound || inst->flags & IR_KEEP_SPECIALS)
        return 0;
    const struct ir_inst *inner = inst_of(builder, a);
    if (inner->op == IR_fsaturate)
        return a;
    bool saturates = inst->op == IR_fmin
                         ? inner->op == IR_fmax && !(inner->flags & IR_KEEP_SPECIALS) &&
                               equals(builder, inner->args[1], 0)
                         : inner->op == IR_fmin && is_relaxed(inst) && is_relaxed(inner) &&
                               equals(builder, inner->args[1], one(inst->type));
    return saturates ? ir_unary(builder, IR_fsaturate, inner->args[0]) : 0;
}

ir_value rewrite_fsaturate(struct ir_builder *builder, const struct ir_inst *inst)
{
    return match(builder, inst->args[0], IR_fsaturate) ? inst->args[0] : 0;
}

ir_value rewrite_rounding(struct ir_builder *builder, const struct ir_inst *inst)
{
    switch (inst_of(builder, inst->args[0])->op) {
    case IR_ffloor:
    case IR_fceil:
    case IR_ftrunc:
    case IR_fround_even:
    case IR_sint_to_float:
    case IR_uint_to_float: return inst->args[0];
    default: return 0;
    }
}

ir_value rewrite_float_comparison(struct ir_builder *builder, const struct ir_inst *inst)
{
    ir_value a = inst->args[0], b = inst->args[1];
    if (a == b && (inst->op == IR_flt || inst->op == IR_fne))
        return ir_const(builder, IR_BOOL, 0);
    if (match(builder, a, IR_fneg) || match(builder, b, IR_fneg)) {
        ir_value minus_a = free_negation(builder, a), minus_b = free_negation(builder, b);
        if (minus_a && minus_b)
            return ir_binary(builder, inst->op, minus_b, minus_a);
    }
    return rewrite_constant_choice(builder, inst);
}
