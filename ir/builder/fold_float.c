/* Evaluates float operations on constants, with the same result on every host.
 *
 * Only IEEE 754's basic operations on doubles are used. For b16 and b32 the double is exact or
 * rounded to odd, so rounding it again here, in the module's mode, is right. What cannot be had
 * that way is left to the hardware: NaN results, denormals that a mode flushes, b64 arithmetic that
 * rounds toward zero or nears the ends of its range, and inexact transcendentals. */
#include <math.h>

#include "ir/builder/state.h"

struct float_format {
    int fraction_bits, smallest_exponent; /* that of the smallest normal number */
};

static const struct float_format formats[] = {
    [IR_B16] = {10, -14},
    [IR_B32] = {23, -126},
    [IR_B64] = {52, -1022},
};

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double double_of(uint64_t bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t infinity(enum ir_type type)
{
    return (sign_bit(type) - 1) & ~low_bits((unsigned)formats[type].fraction_bits);
}

static bool is_denormal(uint64_t bits, enum ir_type type)
{
    return !(bits & infinity(type)) && bits & (sign_bit(type) - 1);
}

static double decode(uint64_t bits, enum ir_type type)
{
    if (type == IR_B64)
        return double_of(bits);
    struct float_format format = formats[type];
    uint64_t magnitude = bits & (sign_bit(type) - 1), one = (uint64_t)1 << format.fraction_bits;
    int biased = (int)(magnitude >> format.fraction_bits);
    double value = magnitude == infinity(type) ? INFINITY : NAN;
    if (magnitude < infinity(type))
        value = ldexp((double)(magnitude % one + (biased ? one : 0)),
                      (biased ? biased - 1 : 0) + format.smallest_exponent - format.fraction_bits);
    return bits & sign_bit(type) ? -value : value;
}

static uint64_t encode(double value, enum ir_type type, bool toward_zero)
{
    if (type == IR_B64)
        return bits_of(value);
    struct float_format format = formats[type];
    uint64_t sign = signbit(value) ? sign_bit(type) : 0;
    if (!isfinite(value))
        return sign | infinity(type) | (uint64_t)(isnan(value) != 0) << (format.fraction_bits - 1);

    int exponent = (int)(bits_of(value) >> 52 & 0x7ff) - 1023 - format.smallest_exponent;
    uint64_t significand = (bits_of(value) & low_bits(52)) | (uint64_t)1 << 52;
    int dropped = 52 - format.fraction_bits - (exponent < 0 ? exponent : 0);
    if (dropped > 53)
        return sign;
    uint64_t kept = significand >> dropped, rest = significand & low_bits((unsigned)dropped);
    if (!toward_zero && rest + (kept & 1) > (uint64_t)1 << (dropped - 1))
        kept++;
    /* The hidden bit, and any carry out of the fraction, add to the exponent. */
    uint64_t magnitude = kept + (exponent > 0 ? (uint64_t)exponent << format.fraction_bits : 0);
    return sign | (magnitude < infinity(type) ? magnitude : infinity(type) - toward_zero);
}

uint64_t ir_float_bits(enum ir_type type, double value)
{
    return encode(value, type, false);
}

ir_value ir_float_const(struct ir_builder *builder, enum ir_type type, double value)
{
    return ir_const(builder, type, ir_float_bits(type, value));
}

/* The sum, with its last bit set if it is inexact, toward the true sum. */
static double add_to_odd(double a, double b)
{
    double sum = a + b;
    double b_part = sum - a;
    double error = (a - (sum - b_part)) + (b - b_part);
    if (!isfinite(sum) || error == 0 || bits_of(sum) & 1)
        return sum;
    return double_of((error > 0) == (sum > 0) ? bits_of(sum) + 1 : bits_of(sum) - 1);
}

static double minimum(double a, double b)
{
    return isnan(a) || b < a || (a == b && signbit(b)) ? b : a;
}

static double round_to_even(double a)
{
    double nearest = round(a);
    return fabs(nearest - a) == 0.5 ? 2 * round(a / 2) : nearest;
}

/* Operations that never round. NaN stands for no result, here and below. */
static double evaluate_exact(enum ir_op op, double a, double b)
{
    int exponent = 0;
    switch (op) {
    case IR_fmin: return minimum(a, b);
    case IR_fmax: return -minimum(-a, -b);
    case IR_fsaturate: return a > 0 ? minimum(a, 1) : 0;
    case IR_ffloor: return floor(a);
    case IR_fceil: return ceil(a);
    case IR_ftrunc: return trunc(a);
    case IR_fround_even: return round_to_even(a);
    case IR_ffract: return a > 0 || a <= -1 ? a - floor(a) : a == 0 ? 0 : NAN;
    case IR_fmantissa: return frexp(a, &exponent);
    case IR_fconvert:
    case IR_fconvert_rtz: return a;
    case IR_fexp2: return a == floor(a) && fabs(a) < 200 ? ldexp(1, (int)a) : NAN;
    case IR_flog2: return frexp(a, &exponent) == 0.5 ? (double)(exponent - 1) : NAN;
    case IR_fsin_turns: return a == 0 ? a : NAN;
    case IR_fcos_turns: return a == 0 ? 1 : NAN;
    default: return NAN;
    }
}

/* A rounded reciprocal or root is within the error that its operation allows. */
static double evaluate_rounded(enum ir_op op, const double *args, bool is_double)
{
    double a = args[0], b = args[1], c = args[2];
    switch (op) {
    case IR_fadd: return is_double ? a + b : add_to_odd(a, b);
    case IR_fmul: return a * b;
    case IR_ffma: return is_double ? fma(a, b, c) : add_to_odd(a * b, c);
    case IR_frcp: return 1 / a;
    case IR_frsq: return a < 0 ? NAN : 1 / sqrt(a);
    case IR_fsqrt: return a < 0 ? NAN : sqrt(a);
    case IR_fldexp: return fabs(b) <= 400 ? ldexp(a, (int)b) : NAN;
    default: return NAN;
    }
}

static bool is_moderate(double value)
{
    return value == 0 || (fabs(value) > 0x1p-300 && fabs(value) < 0x1p300);
}

static double evaluate(const struct ir_builder *builder, const struct ir_inst *inst,
                       const double *args)
{
    double exact = evaluate_exact(inst->op, args[0], args[1]);
    if (!isnan(exact))
        return exact;
    bool is_double = inst->type == IR_B64;
    if (is_double && (float_mode(builder, IR_B64)->round_toward_zero || !is_moderate(args[0]) ||
                      !is_moderate(args[1]) || !is_moderate(args[2])))
        return NAN;
    return evaluate_rounded(inst->op, args, is_double);
}

static uint64_t saturate_to_integer(double value, double lowest, double highest)
{
    if (isnan(value))
        return 0;
    return (uint64_t)(int64_t)(value < lowest ? lowest : minimum(value, highest));
}

static bool fold_to_integer(enum ir_op op, double a, double b, uint64_t *result)
{
    int exponent = 0;
    switch (op) {
    case IR_feq: *result = a == b; break;
    case IR_fne: *result = a < b || b < a; break;
    case IR_flt: *result = a < b; break;
    case IR_fle: *result = a <= b; break;
    case IR_fordered: *result = !isnan(a) && !isnan(b); break;
    case IR_float_to_sint: *result = saturate_to_integer(a, INT32_MIN, INT32_MAX); break;
    case IR_float_to_uint: *result = saturate_to_integer(a, 0, UINT32_MAX); break;
    case IR_fexponent:
        (void)frexp(isfinite(a) ? a : 0, &exponent);
        *result = (uint64_t)exponent;
        break;
    default: return false;
    }
    return true;
}

/* The host may be set to flush b64 denormals, so they are never folded. */
static bool folds_denormals(const struct ir_builder *builder, enum ir_op op, enum ir_type type)
{
    bool approximate =
        op == IR_frcp || op == IR_frsq || op == IR_fsqrt || op == IR_fexp2 || op == IR_flog2;
    return type != IR_B64 && !approximate && float_mode(builder, type)->keep_denormals;
}

static bool round_result(const struct ir_builder *builder, const struct ir_inst *inst, double value,
                         uint64_t *result)
{
    bool tiny = value != 0 && fabs(value) < ldexp(1, formats[inst->type].smallest_exponent);
    if (isnan(value) || (tiny && !folds_denormals(builder, inst->op, inst->type)))
        return false;
    bool toward_zero = float_mode(builder, inst->type)->round_toward_zero;
    *result = encode(value, inst->type, toward_zero || inst->op == IR_fconvert_rtz);
    return true;
}

static double signed_value(uint64_t bits)
{
    return (double)(int64_t)sign_extend(bits, IR_B32);
}

bool fold_float(const struct ir_builder *builder, const struct ir_inst *inst, uint64_t *result)
{
    enum ir_type type = type_of(builder, inst->args[0]);
    uint64_t first = constant_of(builder, inst->args[0]);
    if (inst->op == IR_sint_to_float)
        return round_result(builder, inst, signed_value(first), result);
    if (inst->op == IR_uint_to_float)
        return round_result(builder, inst, (double)first, result);
    if (!ir_has(inst, IR_FLOAT) || ir_has(inst, IR_PACKED) || type < IR_B16)
        return false;
    if (inst->op == IR_fneg || inst->op == IR_fabs) {
        *result = inst->op == IR_fneg ? first ^ sign_bit(type) : first & ~sign_bit(type);
        return true;
    }

    double args[3] = {0};
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count; i++) {
        uint64_t bits = constant_of(builder, inst->args[i]);
        bool is_exponent = inst->op == IR_fldexp && i == 1;
        if (!is_exponent && is_denormal(bits, type) && !folds_denormals(builder, inst->op, type))
            return false;
        args[i] = is_exponent ? signed_value(bits) : decode(bits, type);
    }
    return fold_to_integer(inst->op, args[0], args[1], result) ||
           round_result(builder, inst, evaluate(builder, inst, args), result);
}
