/* Vector operations on floats. A formula gives a double that rounds to the right result: for sums,
 * products and roots of narrower formats, rounding twice does no harm. */
#include "valu.h"

#include <fenv.h>
#include <float.h>

#define TWO_PI 6.283185307179586476925

/* In the expression, `a`, `b` and `c` are the sources of lane `i`. */
#define LANE_FORMULA(name, member, type, expression)                   \
    static void name(struct lanes *l)                                  \
    {                                                                  \
        for_each_lane(i, l->active)                                    \
        {                                                              \
            double a = l->source[0][i].real, b = l->source[1][i].real; \
            double c = l->source[2][i].real;                           \
            (void)a, (void)b, (void)c;                                 \
            l->result[i].member = (type)(expression);                  \
        }                                                              \
    }
#define FORMULA(name, expression) LANE_FORMULA(name, real, double, expression)
#define INTEGER_FORMULA(name, expression) LANE_FORMULA(name, integer, int64_t, expression)

/* What a minimum or a maximum makes of NaN. gfx12 has the last two, and names them. */
enum { BY_IEEE_MODE, NUMBER_WINS, NAN_WINS };

static double pick(const struct lanes *l, double a, double b, bool greater)
{
    if (l->variant == NAN_WINS && (isnan(a) || isnan(b)))
        return quiet(isnan(a) && (is_signalling(a) || !is_signalling(b)) ? a : b);
    double picked = extremum(a, b, greater, l->ieee);
    return l->variant == NUMBER_WINS ? quiet(picked) : picked;
}

static double least(const struct lanes *l, double a, double b)
{
    return pick(l, a, b, false);
}

static double most(const struct lanes *l, double a, double b)
{
    return pick(l, a, b, true);
}

static double middle(const struct lanes *l, double a, double b, double c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return least(l, least(l, a, b), c);
    double top = most(l, most(l, a, b), c);
    return top == a ? most(l, b, c) : most(l, a, top == b ? c : b);
}

static double fused(unsigned bits, double a, double b, double c)
{
    return bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static double unfused(const struct lanes *l, unsigned bits, double a, double b, double c)
{
    double sum = widen(flush_denormal(narrow(a * b, bits, l->rounding), bits), bits) + c;
    return bits == 32 ? (float)sum : sum;
}

static double fraction(unsigned bits, double value)
{
    double below_one = 1 - ldexp(1, -1 - (int)mantissa_bits(bits)), exact = value - floor(value);
    return exact > below_one ? below_one : exact;
}

/* Reduces exactly to a quarter turn, so that the zeros come out as zeros. */
static double sine_of_turns(double turns)
{
    double angle = turns == 0 ? turns : turns - round(turns);
    return sin(TWO_PI * (fabs(angle) > 0.25 ? copysign(0.5, angle) - angle : angle));
}

static double cosine_of_turns(double turns)
{
    return sin(TWO_PI * (0.25 - fabs(turns - round(turns))));
}

/* gfx803 takes an angle of more than 256 turns for 0. */
static double turns_in_range(const struct lanes *l, double turns)
{
    return l->narrow_sine && isfinite(turns) && fabs(turns) > 256 ? 0 : turns;
}

/* AMD promises only 2^29 ULP for the 64-bit reciprocal and roots, so the rest is taken away. */
static double approximate(const struct lanes *l, double value)
{
    bool coarse = l->bits == 64 && isnormal(value);
    return coarse ? double_of(bits_of(value) & ~low_bits(28)) : value;
}

static double scale(unsigned bits, double value, int64_t exponent)
{
    double limit = bits == 64 ? 4000 : 400;
    return ldexp(value, (int)fmax(-limit, fmin((double)exponent, limit)));
}

static int binary_exponent(double value)
{
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

/* The variant says whether the result is signed. */
static int64_t saturated(const struct lanes *l, double value)
{
    double top = (double)low_bits(l->bits - l->variant), bottom = l->variant ? -top - 1 : 0;
    return isnan(value) ? 0 : (int64_t)fmax(bottom, fmin(value, top));
}

static uint64_t normalized(const struct lanes *l, double value)
{
    double unit = isnan(value) ? 0 : fmax(l->variant ? -1 : 0, fmin(value, 1));
    double scaled = round_to_integer(unit * (l->variant ? INT16_MAX : UINT16_MAX), TO_NEAREST_EVEN);
    return (uint16_t)(int64_t)scaled;
}

static uint64_t truncated_half(double value)
{
    return narrow(quiet(value), 16, TOWARD_ZERO);
}

static uint64_t same_half(const struct lanes *l, double value)
{
    return narrow(l->ieee ? quiet(value) : value, 16, TOWARD_ZERO);
}

/* The constants of the division sequence. */
static const struct division {
    double smallest_normal;
    int scale, near_overflow, tiny_numerator, underflow;
} divisions[] = {{FLT_MIN, 64, 96, 23, -150}, {DBL_MIN, 128, 768, 53, -1075}};

static int biased_exponent(unsigned bits, double value)
{
    return (int)((narrow(value, bits, TO_NEAREST_EVEN) & exponent_mask(bits)) >>
                 mantissa_bits(bits));
}

/* `value` is the denominator or the numerator. The mask says that only one of them is scaled, which
 * v_div_fmas must undo. Where both 1 / d and n / d are denormal, AMD's pseudocode scales the huge
 * denominator up, to infinity; only scaling it down lets the sequence divide. */
static double scale_for_division(struct lanes *l, uint64_t lane, double value, double d, double n)
{
    const struct division *limits = &divisions[l->bits == 64];
    if (n == 0 || d == 0)
        return NAN;
    double up = ldexp(value, limits->scale), down = ldexp(value, -limits->scale);
    bool huge_denominator = fabs(d) > 1 / limits->smallest_normal;
    if (biased_exponent(l->bits, n) - biased_exponent(l->bits, d) >= limits->near_overflow) {
        l->mask |= 1ull << lane;
        return value == d ? up : value;
    }
    if (fabs(d) < limits->smallest_normal)
        return up;
    if (fabsl((long double)n / d) < limits->smallest_normal) {
        l->mask |= 1ull << lane;
        return huge_denominator ? (value == d ? down : value) : (value == n ? up : value);
    }
    if (huge_denominator)
        return down;
    return biased_exponent(l->bits, n) <= limits->tiny_numerator ? up : value;
}

static long double fuse_rounding(int rounding, double a, double b, double c)
{
    int before = fegetround();
    (void)fesetround(rounding);
    volatile long double result = fmal(a, b, c); /* volatile, to stay between the two calls */
    (void)fesetround(before);
    return result;
}

/* An inexact result is rounded to odd, so that rounding it again is as good as rounding once. */
static long double fuse_to_odd(double a, double b, double c)
{
    long double below = fuse_rounding(FE_DOWNWARD, a, b, c),
                above = fuse_rounding(FE_UPWARD, a, b, c);
    if (!(below < above))
        return fmal(a, b, c);
    return fmodl(below / (above - below), 2) != 0 ? below : above;
}

/* The quotient so far, `c`, shows which way the scaling went. */
static double fuse_and_unscale(const struct lanes *l, uint64_t lane, double a, double b, double c)
{
    if (!(l->mask >> lane & 1))
        return fused(l->bits, a, b, c);
    int exponent = divisions[l->bits == 64].scale;
    long double scaled = ldexpl(fuse_to_odd(a, b, c), fabs(c) >= 2 ? exponent : -exponent);
    return l->bits == 32 ? (float)scaled : (double)scaled;
}

static double fix_quotient(const struct lanes *l, double quotient, double d, double n)
{
    double sign = !signbit(d) == !signbit(n) ? 1 : -1;
    if (isnan(n) || isnan(d))
        return quiet(isnan(n) ? n : d);
    if ((d == 0 && n == 0) || (isinf(d) && isinf(n)))
        return -NAN;
    if (d == 0 || isinf(n))
        return sign * INFINITY;
    if (isinf(d) || n == 0 || ilogb(n) - ilogb(d) < divisions[l->bits == 64].underflow)
        return sign * 0;
    return copysign(isnan(quotient) ? INFINITY : quotient, sign);
}

static double dot_product(const struct lanes *l, uint64_t i, double a, double b, double c)
{
    return c + a * b + l->high[0][i].real * l->high[1][i].real;
}

enum { CUBE_ID, CUBE_S, CUBE_T, CUBE_MAJOR };

/* Ties go to z, then to y. */
static double cube(unsigned wanted, double x, double y, double z)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return (double[]){z < 0 ? 5 : 4, z < 0 ? -x : x, -y, 2 * z}[wanted];
    if (fabs(y) >= fabs(x))
        return (double[]){y < 0 ? 3 : 2, x, y < 0 ? -z : z, 2 * y}[wanted];
    return (double[]){x < 0 ? 1 : 0, x < 0 ? z : -z, -y, 2 * x}[wanted];
}

static uint64_t short_integer(const struct lanes *l, double value)
{
    double least = l->variant ? INT16_MIN : 0, most = l->variant ? INT16_MAX : UINT16_MAX;
    return isnan(value) ? 0 : (uint16_t)(int64_t)fmax(least, fmin(value, most));
}

static uint64_t insert_byte(const struct lanes *l, uint64_t lane, double value)
{
    unsigned shift = 8 * field(l->source[1][lane].bits, 0, 2);
    double byte = isnan(value) ? 0 : round_to_integer(fmax(0, fmin(value, 255)), TO_NEAREST_EVEN);
    return (l->source[2][lane].bits & ~(0xffull << shift)) | (uint64_t)byte << shift;
}

FORMULA(cube_part, cube(l->variant, a, b, c))
INTEGER_FORMULA(pack_integers, short_integer(l, a) | short_integer(l, b) << 16)
INTEGER_FORMULA(pack_byte, insert_byte(l, i, a))
INTEGER_FORMULA(same_bits, l->source[0][i].bits)
FORMULA(add, a + b)
FORMULA(subtract, a - b)
FORMULA(subtract_reversed, b - a)
FORMULA(multiply, (a * b))
FORMULA(multiply_dx9, a == 0 || b == 0 ? 0 : a * b)
FORMULA(fuse, fused(l->source_bits, a, b, c))
FORMULA(fuse_dx9, a == 0 || b == 0 ? c : fused(32, a, b, c))
FORMULA(multiply_add, unfused(l, l->source_bits, a, b, c))
FORMULA(multiply_add_dx9, a == 0 || b == 0 ? 0 + c : unfused(l, 32, a, b, c))
FORMULA(dot2, dot_product(l, i, a, b, c))
FORMULA(minimum, least(l, a, b))
FORMULA(maximum, most(l, a, b))
FORMULA(minimum3, least(l, least(l, a, b), c))
FORMULA(maximum3, most(l, most(l, a, b), c))
FORMULA(median, middle(l, a, b, c))
FORMULA(min_then_max, most(l, least(l, a, b), c))
FORMULA(max_then_min, least(l, most(l, a, b), c))
FORMULA(integral, round_to_integer(quiet(a), l->variant))
FORMULA(fractional, fraction(l->bits, a))
FORMULA(reciprocal, approximate(l, 1 / a))
FORMULA(reciprocal_root, approximate(l, 1 / sqrt(a)))
FORMULA(root, approximate(l, sqrt(a)))
FORMULA(power, exp2(a))
FORMULA(logarithm, log2(a))
FORMULA(sine, sine_of_turns(turns_in_range(l, a)))
FORMULA(cosine, cosine_of_turns(turns_in_range(l, a)))
FORMULA(load_exponent, scale(l->bits, a, l->source[1][i].integer))
FORMULA(mantissa, ldexp(a, -binary_exponent(a)))
FORMULA(divide_scale, scale_for_division(l, i, a, b, c))
FORMULA(divide_fuse, fuse_and_unscale(l, i, a, b, c))
FORMULA(divide_fix, fix_quotient(l, a, b, c))
FORMULA(convert, quiet(a))
FORMULA(from_integer, l->source[0][i].integer)
FORMULA(from_byte, field(l->source[0][i].bits, 8 * l->variant, 8))
FORMULA(from_sixteenths, (double)sign_extend(l->source[0][i].bits, 4) / 16)
INTEGER_FORMULA(exponent_of, binary_exponent(a))
INTEGER_FORMULA(to_integer, saturated(l, a))
INTEGER_FORMULA(to_floor, saturated(l, floor(a)))
INTEGER_FORMULA(to_nearest, saturated(l, floor(a + 0.5)))
INTEGER_FORMULA(to_normalized, normalized(l, a))
INTEGER_FORMULA(pack_normalized, normalized(l, a) | normalized(l, b) << 16)
INTEGER_FORMULA(pack_truncated, truncated_half(a) | truncated_half(b) << 16)
INTEGER_FORMULA(pack, same_half(l, a) | same_half(l, b) << 16)

#define OP VECTOR_OP
#define BINARY(names, formula, type, traits) \
    OP(names, formula, type, type, type, NONE, traits, 0, 0)
#define TERNARY(names, formula, type, traits) \
    OP(names, formula, type, type, type, type, traits, 0, 0)
#define UNARY(names, formula, result, source, variant) \
    OP(names, formula, result, source, NONE, NONE, 0, 0, variant)
#define TRANSCENDENTAL(names, formula, type, traits) \
    OP(names, formula, type, type, NONE, NONE, traits, TRANS, 0)
/* A parameter term times a barycentric, plus a term or a register. */
#define INTERPOLATION(names, result, factor, factor_term, addend, addend_term) \
    OP(names, fuse, result, factor, F32, addend, 0, INTERPOLATES,              \
       (factor_term) | (addend_term) << 4)

enum { UNFUSED_MIX = MIX | FLUSHES_F32 | FLUSHES_F16 };

static const struct operation float_operations[] = {
    BINARY("add_f16", add, F16, 0),
    BINARY("add_f32", add, F32, 0),
    BINARY("add_f64", add, F64, 0),
    BINARY("sub_f16", subtract, F16, 0),
    BINARY("sub_f32", subtract, F32, 0),
    BINARY("subrev_f16", subtract_reversed, F16, 0),
    BINARY("subrev_f32", subtract_reversed, F32, 0),
    BINARY("mul_f16", multiply, F16, 0),
    BINARY("mul_f32", multiply, F32, 0),
    BINARY("mul_f64", multiply, F64, 0),
    BINARY("mul_legacy_f32 mul_dx9_zero_f32", multiply_dx9, F32, 0),

    TERNARY("fma_f16", fuse, F16, 0),
    TERNARY("fma_legacy_f16", fuse, F16, ZEROES_HIGH),
    TERNARY("fma_f32", fuse, F32, 0),
    TERNARY("fma_f64", fuse, F64, 0),
    BINARY("fmac_f16", fuse, F16, ACCUMULATES),
    BINARY("fmac_f32", fuse, F32, ACCUMULATES),
    TERNARY("fmamk_f16", fuse, F16, LITERAL_FACTOR),
    TERNARY("fmamk_f32", fuse, F32, LITERAL_FACTOR),
    TERNARY("fmaak_f16", fuse, F16, LITERAL_ADDEND),
    TERNARY("fmaak_f32", fuse, F32, LITERAL_ADDEND),
    TERNARY("fma_legacy_f32 fma_dx9_zero_f32", fuse_dx9, F32, 0),
    BINARY("fmac_legacy_f32 fmac_dx9_zero_f32", fuse_dx9, F32, ACCUMULATES),
    TERNARY("mad_f16", multiply_add, F16, FLUSHES_F16),
    TERNARY("mad_legacy_f16", multiply_add, F16, FLUSHES_F16 | ZEROES_HIGH),
    TERNARY("mad_f32", multiply_add, F32, FLUSHES_F32),
    TERNARY("mad_legacy_f32", multiply_add_dx9, F32, FLUSHES_F32),
    BINARY("mac_f16", multiply_add, F16, FLUSHES_F16 | ACCUMULATES),
    BINARY("mac_f32", multiply_add, F32, FLUSHES_F32 | ACCUMULATES),
    TERNARY("madmk_f16", multiply_add, F16, FLUSHES_F16 | LITERAL_FACTOR),
    TERNARY("madmk_f32", multiply_add, F32, FLUSHES_F32 | LITERAL_FACTOR),
    TERNARY("madak_f16", multiply_add, F16, FLUSHES_F16 | LITERAL_ADDEND),
    TERNARY("madak_f32", multiply_add, F32, FLUSHES_F32 | LITERAL_ADDEND),
    TERNARY("fma_mix_f32", fuse, F32, MIX),
    OP("fma_mixlo_f16", fuse, F16, F32, F32, F32, MIX, 0, 0),
    OP("fma_mixhi_f16", fuse, F16, F32, F32, F32, MIX | HIGH_RESULT, 0, 0),
    TERNARY("mad_mix_f32", multiply_add, F32, UNFUSED_MIX),
    OP("mad_mixlo_f16", multiply_add, F16, F32, F32, F32, UNFUSED_MIX, 0, 0),
    OP("mad_mixhi_f16", multiply_add, F16, F32, F32, F32, UNFUSED_MIX | HIGH_RESULT, 0, 0),
    OP("dot2_f32_f16", dot2, F32, F16, F16, F32, DOT2, 0, 0),
    OP("dot2c_f32_f16 dot2acc_f32_f16", dot2, F32, F16, F16, NONE, DOT2 | ACCUMULATES, 0, 0),

    BINARY("min_f16", minimum, F16, 0),
    BINARY("min_f32", minimum, F32, 0),
    BINARY("min_f64", minimum, F64, 0),
    BINARY("max_f16", maximum, F16, 0),
    BINARY("max_f32", maximum, F32, 0),
    BINARY("max_f64", maximum, F64, 0),
    TERNARY("min3_f16", minimum3, F16, 0),
    TERNARY("min3_f32", minimum3, F32, 0),
    TERNARY("max3_f16", maximum3, F16, 0),
    TERNARY("max3_f32", maximum3, F32, 0),
    TERNARY("med3_f16", median, F16, 0),
    TERNARY("med3_f32", median, F32, 0),
    TERNARY("minmax_f16", min_then_max, F16, 0),
    TERNARY("minmax_f32", min_then_max, F32, 0),
    TERNARY("maxmin_f16", max_then_min, F16, 0),
    TERNARY("maxmin_f32", max_then_min, F32, 0),

    UNARY("rndne_f16", integral, F16, F16, TO_NEAREST_EVEN),
    UNARY("rndne_f32", integral, F32, F32, TO_NEAREST_EVEN),
    UNARY("rndne_f64", integral, F64, F64, TO_NEAREST_EVEN),
    UNARY("ceil_f16", integral, F16, F16, UPWARD),
    UNARY("ceil_f32", integral, F32, F32, UPWARD),
    UNARY("ceil_f64", integral, F64, F64, UPWARD),
    UNARY("floor_f16", integral, F16, F16, DOWNWARD),
    UNARY("floor_f32", integral, F32, F32, DOWNWARD),
    UNARY("floor_f64", integral, F64, F64, DOWNWARD),
    UNARY("trunc_f16", integral, F16, F16, TOWARD_ZERO),
    UNARY("trunc_f32", integral, F32, F32, TOWARD_ZERO),
    UNARY("trunc_f64", integral, F64, F64, TOWARD_ZERO),
    UNARY("fract_f16", fractional, F16, F16, 0),
    UNARY("fract_f32", fractional, F32, F32, 0),
    UNARY("fract_f64", fractional, F64, F64, 0),
    UNARY("frexp_mant_f16", mantissa, F16, F16, 0),
    UNARY("frexp_mant_f32", mantissa, F32, F32, 0),
    UNARY("frexp_mant_f64", mantissa, F64, F64, 0),
    UNARY("frexp_exp_i16_f16", exponent_of, I16, F16, 0),
    UNARY("frexp_exp_i32_f32", exponent_of, I32, F32, 0),
    UNARY("frexp_exp_i32_f64", exponent_of, I32, F64, 0),
    OP("ldexp_f16", load_exponent, F16, F16, I16, NONE, 0, 0, 0),
    OP("ldexp_f32", load_exponent, F32, F32, I32, NONE, 0, 0, 0),
    OP("ldexp_f64", load_exponent, F64, F64, I32, NONE, 0, 0, 0),

    TRANSCENDENTAL("rcp_f16", reciprocal, F16, 0),
    TRANSCENDENTAL("rcp_f32 rcp_iflag_f32", reciprocal, F32, FLUSHES_F32),
    TRANSCENDENTAL("rcp_f64", reciprocal, F64, 0),
    TRANSCENDENTAL("rsq_f16", reciprocal_root, F16, 0),
    TRANSCENDENTAL("rsq_f32", reciprocal_root, F32, FLUSHES_F32),
    TRANSCENDENTAL("rsq_f64", reciprocal_root, F64, 0),
    TRANSCENDENTAL("sqrt_f16", root, F16, 0),
    TRANSCENDENTAL("sqrt_f32", root, F32, FLUSHES_F32),
    TRANSCENDENTAL("sqrt_f64", root, F64, 0),
    TRANSCENDENTAL("exp_f16", power, F16, 0),
    TRANSCENDENTAL("exp_f32", power, F32, FLUSHES_F32),
    TRANSCENDENTAL("log_f16", logarithm, F16, 0),
    TRANSCENDENTAL("log_f32", logarithm, F32, FLUSHES_F32),
    TRANSCENDENTAL("sin_f16", sine, F16, 0),
    TRANSCENDENTAL("sin_f32", sine, F32, 0),
    TRANSCENDENTAL("cos_f16", cosine, F16, 0),
    TRANSCENDENTAL("cos_f32", cosine, F32, 0),

    TERNARY("div_scale_f32", divide_scale, F32, WRITES_MASK),
    TERNARY("div_scale_f64", divide_scale, F64, WRITES_MASK),
    OP("div_fmas_f32", divide_fuse, F32, F32, F32, F32, KEEPS_DENORMAL_SOURCES, DIV_FMAS, 0),
    OP("div_fmas_f64", divide_fuse, F64, F64, F64, F64, KEEPS_DENORMAL_SOURCES, DIV_FMAS, 0),
    TERNARY("div_fixup_f16", divide_fix, F16, 0),
    TERNARY("div_fixup_legacy_f16", divide_fix, F16, ZEROES_HIGH),
    TERNARY("div_fixup_f32", divide_fix, F32, 0),
    TERNARY("div_fixup_f64", divide_fix, F64, 0),

    UNARY("cvt_f16_f32", convert, F16, F32, 0),
    UNARY("cvt_f32_f16", convert, F32, F16, 0),
    OP("cvt_hi_f32_f16", convert, F32, F16, NONE, NONE, HIGH_SOURCE, 0, 0),
    UNARY("cvt_f32_f64", convert, F32, F64, 0),
    UNARY("cvt_f64_f32", convert, F64, F32, 0),
    UNARY("cvt_f16_u16", from_integer, F16, U16, 0),
    UNARY("cvt_f16_i16", from_integer, F16, I16, 0),
    UNARY("cvt_f32_u32", from_integer, F32, U32, 0),
    UNARY("cvt_f32_i32", from_integer, F32, I32, 0),
    UNARY("cvt_f64_u32", from_integer, F64, U32, 0),
    UNARY("cvt_f64_i32", from_integer, F64, I32, 0),
    UNARY("cvt_f32_ubyte0", from_byte, F32, U32, 0),
    UNARY("cvt_f32_ubyte1", from_byte, F32, U32, 1),
    UNARY("cvt_f32_ubyte2", from_byte, F32, U32, 2),
    UNARY("cvt_f32_ubyte3", from_byte, F32, U32, 3),
    UNARY("cvt_off_f32_i4", from_sixteenths, F32, U32, 0),
    UNARY("cvt_u16_f16", to_integer, U16, F16, false),
    UNARY("cvt_i16_f16", to_integer, I16, F16, true),
    UNARY("cvt_u32_f32", to_integer, U32, F32, false),
    UNARY("cvt_i32_f32", to_integer, I32, F32, true),
    UNARY("cvt_u32_f64", to_integer, U32, F64, false),
    UNARY("cvt_i32_f64", to_integer, I32, F64, true),
    UNARY("cvt_flr_i32_f32 cvt_floor_i32_f32", to_floor, I32, F32, true),
    UNARY("cvt_rpi_i32_f32 cvt_nearest_i32_f32", to_nearest, I32, F32, true),
    UNARY("cvt_norm_u16_f16", to_normalized, U16, F16, false),
    UNARY("cvt_norm_i16_f16", to_normalized, I16, F16, true),
    OP("cvt_pknorm_u16_f16 cvt_pk_norm_u16_f16", pack_normalized, U32, F16, F16, NONE, 0, 0, false),
    OP("cvt_pknorm_i16_f16 cvt_pk_norm_i16_f16", pack_normalized, U32, F16, F16, NONE, 0, 0, true),
    OP("cvt_pknorm_u16_f32 cvt_pk_norm_u16_f32", pack_normalized, U32, F32, F32, NONE, 0, 0, false),
    OP("cvt_pknorm_i16_f32 cvt_pk_norm_i16_f32", pack_normalized, U32, F32, F32, NONE, 0, 0, true),
    OP("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32", pack_truncated, U32, F32, F32, NONE, TWO_HALVES, 0,
       0),
    OP("cvt_pk_u16_f32", pack_integers, U32, F32, F32, NONE, 0, 0, false),
    OP("cvt_pk_i16_f32", pack_integers, U32, F32, F32, NONE, 0, 0, true),
    OP("cvt_pk_u8_f32", pack_byte, U32, F32, U32, U32, 0, 0, 0),
    OP("pack_b32_f16", pack, U32, F16, F16, NONE, TWO_HALVES, 0, 0),

    OP("cubeid_f32", cube_part, F32, F32, F32, F32, 0, 0, CUBE_ID),
    OP("cubesc_f32", cube_part, F32, F32, F32, F32, 0, 0, CUBE_S),
    OP("cubetc_f32", cube_part, F32, F32, F32, F32, 0, 0, CUBE_T),
    OP("cubema_f32", cube_part, F32, F32, F32, F32, 0, 0, CUBE_MAJOR),

    INTERPOLATION("interp_p1_f32 interp_p10_f32", F32, F32, P10, F32, P0),
    INTERPOLATION("interp_p2_f32", F32, F32, P20, F32, NO_TERM),
    INTERPOLATION("interp_p1ll_f16 interp_p10_f16_f32", F32, F16, P10, F16, P0),
    INTERPOLATION("interp_p1lv_f16", F32, F16, P10, F16, NO_TERM),
    INTERPOLATION("interp_p2_f16 interp_p2_f16_f32", F16, F16, P20, F32, NO_TERM),
    OP("interp_mov_f32", same_bits, U32, U32, NONE, NONE, 0, INTERPOLATES, 0),

    BINARY("pk_add_f16", add, F16, PACKED),
    BINARY("pk_mul_f16", multiply, F16, PACKED),
    BINARY("pk_min_f16", minimum, F16, PACKED),
    BINARY("pk_max_f16", maximum, F16, PACKED),
    TERNARY("pk_fma_f16", fuse, F16, PACKED),
    BINARY("pk_fmac_f16", fuse, F16, PACKED | ACCUMULATES),
    {0},
};

/* "min_num" and "minimum" share the rows of "min", and likewise the other extrema. */
bool find_float_operation(const char *name, struct operation *operation)
{
    char stem[SIM_MAX_NAME];
    memcpy(stem, name, strlen(name) + 1);
    unsigned nan_rule = remove_text(stem, "_num") ? NUMBER_WINS : BY_IEEE_MODE;
    while (remove_text(stem, "imum"))
        nan_rule = NAN_WINS;
    if (!find_in_table(float_operations, stem, operation))
        return false;
    if (strstr(stem, "min") || strstr(stem, "max") || strstr(stem, "med3")) {
        operation->variant = nan_rule;
        operation->traits |= PICKS_A_SOURCE;
    }
    return true;
}
