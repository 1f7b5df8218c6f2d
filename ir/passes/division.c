/* Lower integer division, for which the hardware has no instruction.
 * Leaves: no LOWERED operation. Results are exact for every divisor but 0.
 * Method: a constant divisor becomes a multiplication by a rounded-up inverse (Granlund and
 *         Montgomery, "Division by Invariant Integers using Multiplication", 1994). Any other
 *         starts from the float reciprocal and refines it in integers. */
#include "ir/passes/division.h"

#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/replay.h"

/* Arithmetic at one width. */
struct width {
    struct ir_builder *builder;
    enum ir_type type;
    unsigned bits;
};

static struct width width_of(struct ir_builder *builder, enum ir_type type)
{
    return (struct width){builder, type, ir_type_bits(type)};
}

static ir_value number(const struct width *width, uint64_t value)
{
    return ir_const(width->builder, width->type, value & low_bits(width->bits));
}

static ir_value apply(const struct width *width, enum ir_op op, ir_value a, ir_value b)
{
    return ir_binary(width->builder, op, a, b);
}

static ir_value shift(const struct width *width, enum ir_op op, ir_value a, unsigned count)
{
    return count ? apply(width, op, a, ir_const(width->builder, IR_B32, count)) : a;
}

static bool find_constant(const struct width *width, ir_value value, uint64_t *constant)
{
    const struct ir_inst *inst = ir_inst(ir_builder_function(width->builder), value);
    *constant = ir_constant(inst);
    return inst->op == IR_const;
}

static unsigned significant_bits(const struct width *width, ir_value value)
{
    return highest_bit(~ir_known_bits(width->builder, value).zeros | 1) + 1;
}

static ir_value low_half(struct ir_builder *builder, ir_value value)
{
    return ir_build(builder, IR_trunc, IR_B32, value, 0);
}

static ir_value high_half(struct ir_builder *builder, ir_value value)
{
    return ir_build(builder, IR_high32, IR_B32, value, 0);
}

static ir_value widen(struct ir_builder *builder, ir_value value)
{
    return ir_build(builder, IR_zext, IR_B64, value, 0);
}

static ir_value full_product(struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value low = ir_binary(builder, IR_imul, a, b);
    return ir_binary(builder, IR_pack64, low, ir_binary(builder, IR_umul_high, a, b));
}

/* A product of two halves, plus two more halves, always fits 64 bits. */
static ir_value product_plus(struct ir_builder *builder, ir_value a, ir_value b, ir_value half)
{
    ir_value product = full_product(builder, a, b);
    return ir_binary(builder, IR_iadd, product, widen(builder, half));
}

static ir_value multiply_high(const struct width *width, ir_value a, ir_value b)
{
    if (width->type == IR_B32)
        return apply(width, IR_umul_high, a, b);
    struct ir_builder *builder = width->builder;
    ir_value a0 = low_half(builder, a);
    ir_value a1 = high_half(builder, a);
    ir_value b0 = low_half(builder, b);
    ir_value b1 = high_half(builder, b);
    ir_value first = product_plus(builder, a1, b0, ir_binary(builder, IR_umul_high, a0, b0));
    ir_value second = product_plus(builder, a0, b1, low_half(builder, first));
    ir_value top = product_plus(builder, a1, b1, high_half(builder, first));
    return apply(width, IR_iadd, top, widen(builder, high_half(builder, second)));
}

/* x / d == x * multiplier >> (bits + shift). If `overflows`, the multiplier has 2^bits more. */
struct inverse {
    uint64_t multiplier;
    unsigned shift;
    bool overflows;
};

/* The rounded-up inverse with the least shift that is exact up to 2^dividend_bits. It is exact if
 * its excess, d - 2^(bits + shift) % d, is at most 2^(bits + shift - dividend_bits). The divisor is
 * no power of two. */
static struct inverse invert(uint64_t divisor, unsigned bits, unsigned dividend_bits)
{
    uint64_t quotient = low_bits(bits) / divisor;
    uint64_t remainder = low_bits(bits) % divisor + 1;
    for (unsigned count = 0;; count++) {
        uint64_t excess = divisor - remainder;
        unsigned slack = bits + count - dividend_bits;
        if (slack >= 64 || excess <= (uint64_t)1 << slack)
            return (struct inverse){quotient + 1, count, count > highest_bit(divisor)};
        quotient = 2 * quotient + (remainder >= excess);
        remainder = remainder >= excess ? remainder - excess : 2 * remainder;
    }
}

static ir_value unsigned_by_constant(const struct width *width, ir_value x, uint64_t divisor)
{
    if (is_power_of_two(divisor))
        return shift(width, IR_lshr, x, lowest_bit(divisor));
    unsigned x_bits = significant_bits(width, x);
    struct inverse inverse = invert(divisor, width->bits, x_bits);
    if (inverse.overflows && divisor % 2 == 0) {
        unsigned twos = lowest_bit(divisor);
        x = shift(width, IR_lshr, x, twos);
        inverse = invert(divisor >> twos, width->bits, x_bits - twos);
    }
    ir_value high = multiply_high(width, x, number(width, inverse.multiplier));
    if (!inverse.overflows)
        return shift(width, IR_lshr, high, inverse.shift);
    /* (x + high) / 2, without its carry. */
    ir_value half = shift(width, IR_lshr, apply(width, IR_isub, x, high), 1);
    return shift(width, IR_lshr, apply(width, IR_iadd, half, high), inverse.shift - 1);
}

static ir_value float_constant(struct ir_builder *builder, double value)
{
    return ir_float_const(builder, IR_B32, value);
}

static ir_value to_float(struct ir_builder *builder, ir_value value)
{
    return ir_build(builder, IR_uint_to_float, IR_B32, value, 0);
}

static ir_value to_integer(struct ir_builder *builder, ir_value value)
{
    return ir_build(builder, IR_float_to_uint, IR_B32, value, 0);
}

/* The estimates of 2^bits / y must never be too large. Scaling by 1 - 2^-20 outweighs an ulp from
 * frcp and one from each conversion and product, in any rounding mode. */
static const double underestimate = 1 - 0x1p-20;

static ir_value estimate_inverse32(struct ir_builder *builder, ir_value y)
{
    ir_value reciprocal = ir_unary(builder, IR_frcp, to_float(builder, y));
    ir_value scale = float_constant(builder, 0x1p32 * underestimate);
    return to_integer(builder, ir_binary(builder, IR_fmul, reciprocal, scale));
}

static ir_value estimate_inverse64(struct ir_builder *builder, ir_value y)
{
    ir_value word = float_constant(builder, 0x1p32);
    ir_value y_low = to_float(builder, low_half(builder, y));
    ir_value y_high = to_float(builder, high_half(builder, y));
    ir_value reciprocal =
        ir_unary(builder, IR_frcp, ir_ternary(builder, IR_ffma, y_high, word, y_low));
    ir_value scale = float_constant(builder, 0x1p32 * underestimate);
    ir_value words = ir_binary(builder, IR_fmul, reciprocal, scale);
    ir_value fraction = ir_binary(builder, IR_fmul, ir_unary(builder, IR_ffract, words), word);
    ir_value low = to_integer(builder, fraction);
    return ir_binary(builder, IR_pack64, low, to_integer(builder, words));
}

/* At most 2 below 2^bits / y. The estimate has 19 good bits, and each Newton step doubles them. */
static ir_value inverse_of(const struct width *width, ir_value y)
{
    struct ir_builder *builder = width->builder;
    unsigned flags = ir_set_float_flags(builder, IR_EXACT);
    ir_value inverse =
        width->type == IR_B32 ? estimate_inverse32(builder, y) : estimate_inverse64(builder, y);
    ir_set_float_flags(builder, flags);
    ir_value minus_y = apply(width, IR_isub, number(width, 0), y);
    for (unsigned step = 0; step < width->bits / 32; step++) {
        ir_value error = apply(width, IR_imul, minus_y, inverse);
        inverse = apply(width, IR_iadd, inverse, multiply_high(width, inverse, error));
    }
    return inverse;
}

static ir_value remainder_of(const struct width *width, ir_value x, ir_value y, ir_value quotient)
{
    return apply(width, IR_isub, x, apply(width, IR_imul, quotient, y));
}

/* The first quotient is at most 2 too small. */
static ir_value unsigned_by_variable(const struct width *width, ir_value x, ir_value y,
                                     bool wants_remainder)
{
    struct ir_builder *builder = width->builder;
    ir_value quotient = multiply_high(width, x, inverse_of(width, y));
    ir_value remainder = remainder_of(width, x, y, quotient);
    for (unsigned step = 0; step < 2; step++) {
        ir_value too_small = apply(width, IR_ule, y, remainder);
        ir_value next = apply(width, IR_iadd, quotient, number(width, 1));
        ir_value less = apply(width, IR_isub, remainder, y);
        quotient = ir_ternary(builder, IR_select, too_small, next, quotient);
        remainder = ir_ternary(builder, IR_select, too_small, less, remainder);
    }
    return wants_remainder ? remainder : quotient;
}

static ir_value divide_unsigned(const struct width *width, ir_value x, ir_value y,
                                bool wants_remainder)
{
    uint64_t divisor;
    if (!find_constant(width, y, &divisor) || !divisor)
        return unsigned_by_variable(width, x, y, wants_remainder);
    if (wants_remainder && is_power_of_two(divisor))
        return apply(width, IR_and, x, number(width, divisor - 1));
    ir_value quotient = unsigned_by_constant(width, x, divisor);
    return wants_remainder ? remainder_of(width, x, y, quotient) : quotient;
}

/* -1 if the value is negative, else 0. */
static ir_value sign_of(const struct width *width, ir_value value)
{
    return shift(width, IR_ashr, value, width->bits - 1);
}

static ir_value with_sign(const struct width *width, ir_value value, ir_value sign)
{
    return apply(width, IR_isub, apply(width, IR_xor, value, sign), sign);
}

static ir_value signed_by_power_of_two(const struct width *width, ir_value x, unsigned twos)
{
    if (!twos)
        return x;
    ir_value bias = shift(width, IR_lshr, twos == 1 ? x : sign_of(width, x), width->bits - twos);
    return shift(width, IR_ashr, apply(width, IR_iadd, x, bias), twos);
}

static ir_value signed32_by_constant(const struct width *width, ir_value x, uint64_t divisor)
{
    struct inverse inverse = invert(divisor, 32, 31);
    ir_value high = apply(width, IR_smul_high, x, number(width, inverse.multiplier));
    if (inverse.multiplier >> 31) /* smul_high took it as 2^32 less */
        high = apply(width, IR_iadd, high, x);
    ir_value rounded_down = shift(width, IR_ashr, high, inverse.shift);
    return apply(width, IR_isub, rounded_down, sign_of(width, x));
}

static ir_value divide_magnitudes(const struct width *width, ir_value x, ir_value y,
                                  bool wants_remainder)
{
    ir_value x_sign = sign_of(width, x);
    ir_value y_sign = sign_of(width, y);
    ir_value x_magnitude = with_sign(width, x, x_sign);
    ir_value y_magnitude = with_sign(width, y, y_sign);
    ir_value result = divide_unsigned(width, x_magnitude, y_magnitude, wants_remainder);
    return with_sign(width, result,
                     wants_remainder ? x_sign : apply(width, IR_xor, x_sign, y_sign));
}

static ir_value divide_signed(const struct width *width, ir_value x, ir_value y,
                              bool wants_remainder)
{
    uint64_t divisor;
    if (!find_constant(width, y, &divisor) || !divisor)
        return divide_magnitudes(width, x, y, wants_remainder);
    bool negative = divisor >> (width->bits - 1);
    uint64_t magnitude = negative ? -divisor & low_bits(width->bits) : divisor;
    ir_value quotient;
    if (is_power_of_two(magnitude))
        quotient = signed_by_power_of_two(width, x, lowest_bit(magnitude));
    else if (width->type == IR_B32)
        quotient = signed32_by_constant(width, x, magnitude);
    else
        return divide_magnitudes(width, x, y, wants_remainder);
    if (wants_remainder)
        return remainder_of(width, x, number(width, magnitude), quotient);
    return negative ? apply(width, IR_isub, number(width, 0), quotient) : quotient;
}

ir_value ir_expand_division(struct ir_builder *builder, const struct ir_inst *division)
{
    enum ir_type type = division->type;
    struct width width = width_of(builder, type);
    unsigned bits = max_u32(significant_bits(&width, division->args[0]),
                            significant_bits(&width, division->args[1]));
    bool is_signed = (division->op == IR_sdiv || division->op == IR_srem) && bits == width.bits;
    bool wants_remainder = division->op == IR_umod || division->op == IR_srem;

    width = width_of(builder, bits <= 32 ? IR_B32 : IR_B64);
    ir_value x = ir_build(builder, IR_trunc, width.type, division->args[0], 0);
    ir_value y = ir_build(builder, IR_trunc, width.type, division->args[1], 0);
    ir_value result = is_signed ? divide_signed(&width, x, y, wants_remainder)
                                : divide_unsigned(&width, x, y, wants_remainder);
    return ir_build(builder, IR_zext, type, result, 0);
}

static ir_value copy_or_expand(struct ir_replay *replay, ir_value old)
{
    if (!ir_has(ir_inst(replay->old, old), IR_LOWERED))
        return ir_replay_copy(replay, old);
    struct ir_inst division;
    ir_replay_operands(replay, ir_inst(replay->old, old), &division);
    return ir_expand_division(replay->builder, &division);
}

void ir_lower_division(struct ir_module *module)
{
    if (!(ir_survey(module->main)->properties & IR_LOWERED))
        return;
    struct ir_replay replay;
    ir_replay_start(&replay, module, 0);
    replay.copy = copy_or_expand;
    ir_replay_function(&replay);
}
