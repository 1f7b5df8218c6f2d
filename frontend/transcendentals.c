/* Trigonometric, hyperbolic and exponential functions, to the precision that Vulkan asks. Most are
 * the formulas from which Vulkan's table derives it. Halves are computed as 32-bit floats. */
#include "frontend/emit.h"
#include "frontend/glsl.h"

#define PI 3.14159265358979323846
#define LOG2_E 1.44269504088896340736
#define LN_2 0.69314718055994530942

static ir_value exponential(struct reader *r, ir_value x)
{
    return spv_exp2(r, op_float(r, IR_fmul, x, LOG2_E));
}

static ir_value logarithm(struct reader *r, ir_value x)
{
    return op_float(r, IR_fmul, spv_log2(r, x), LN_2);
}

static ir_value circular(struct reader *r, enum ir_op op, ir_value x)
{
    return op1(r, op, op_float(r, IR_fmul, x, 0.5 / PI));
}

static ir_value from_constant(struct reader *r, double minuend, ir_value x)
{
    return op_float(r, IR_fadd, op1(r, IR_fneg, x), minuend);
}

/* atan(t) for t in 0..1. The coefficients are a minimax fit of atan(t) / t in powers of t squared,
 * with a relative error of 5e-6; Vulkan allows 2.4e-4. */
static ir_value first_octant_angle(struct reader *r, ir_value t)
{
    static const double coefficients[] = {0.0587691985, -0.122514229, 0.196182868, -0.333088981, 1};
    ir_value square = op2(r, IR_fmul, t, t), sum = float_like(r, t, -0.0139546169);
    for (size_t i = 0; i < ARRAY_LENGTH(coefficients); i++)
        sum = fmad(r, sum, square, float_like(r, t, coefficients[i]));
    return op2(r, IR_fmul, sum, t);
}

/* The angle of (|x|, |y|). */
static ir_value first_quadrant_angle(struct reader *r, ir_value y, ir_value x)
{
    x = op1(r, IR_fabs, x);
    y = op1(r, IR_fabs, y);
    ir_value least = op2(r, IR_fmin, x, y), greatest = op2(r, IR_fmax, x, y);
    ir_value angle = first_octant_angle(r, spv_divide(r, least, greatest));
    ir_value is_steep = op2(r, IR_flt, x, y);
    return choose(r, is_steep, from_constant(r, PI / 2, angle), angle);
}

static ir_value mirror_if_negative(struct reader *r, ir_value angle, ir_value x)
{
    ir_value is_negative = op_float(r, IR_flt, x, 0);
    return choose(r, is_negative, from_constant(r, PI, angle), angle);
}

/* The reciprocal of a float above 2^126 would be flushed, so large arguments are scaled down. */
static ir_value arctangent2(struct reader *r, ir_value y, ir_value x)
{
    ir_value size = op1(r, IR_fabs, x);
    size = op2(r, IR_fmax, size, op1(r, IR_fabs, y));
    ir_value is_moderate = op_float(r, IR_flt, size, 0x1p126), one = float_like(r, x, 1);
    ir_value scale = choose(r, is_moderate, one, float_like(r, x, 0.25));
    ir_value scaled_y = op2(r, IR_fmul, y, scale);
    ir_value angle = first_quadrant_angle(r, scaled_y, op2(r, IR_fmul, x, scale));
    return spv_copy_sign(r, mirror_if_negative(r, angle, x), y);
}

/* sqrt(1 - x^2), with one rounding under the root. */
static ir_value other_leg(struct reader *r, ir_value x)
{
    ir_value minus_x = op1(r, IR_fneg, x);
    return op1(r, IR_fsqrt, ffma(r, minus_x, x, float_like(r, x, 1)));
}

/* sinh or cosh. Halving within the exponent delays the overflow. */
static ir_value hyperbolic(struct reader *r, ir_value x, bool is_sine)
{
    ir_value power = op_float(r, IR_fmul, x, LOG2_E);
    ir_value rising = op1(r, IR_fexp2, op_float(r, IR_fadd, power, -1));
    ir_value falling = op1(r, IR_fexp2, from_constant(r, -1, power));
    return is_sine ? fsub(r, rising, falling) : op2(r, IR_fadd, rising, falling);
}

/* Beyond 10 the result is 1; the limit keeps the quotient from being infinity over infinity. */
static ir_value hyperbolic_tangent(struct reader *r, ir_value x)
{
    ir_value limit = float_like(r, x, 10), limited = choose(r, op2(r, IR_flt, limit, x), limit, x);
    ir_value power = op1(r, IR_fexp2, op_float(r, IR_fmul, limited, 2 * LOG2_E));
    ir_value numerator = op_float(r, IR_fadd, power, -1);
    return spv_divide(r, numerator, op_float(r, IR_fadd, power, 1));
}

/* log(x + sqrt(x^2 + addend)) */
static ir_value area_function(struct reader *r, ir_value x, double addend)
{
    ir_value root = op1(r, IR_fsqrt, fmad(r, x, x, float_like(r, x, addend)));
    return logarithm(r, op2(r, IR_fadd, x, root));
}

static ir_value area_tangent(struct reader *r, ir_value x)
{
    ir_value numerator = op_float(r, IR_fadd, x, 1);
    ir_value ratio = spv_divide(r, numerator, from_constant(r, 1, x));
    return op_float(r, IR_fmul, op1(r, IR_flog2, ratio), LN_2 / 2);
}

static ir_value tangent(struct reader *r, ir_value x)
{
    ir_value sine = circular(r, IR_fsin_turns, x);
    return spv_divide(r, sine, circular(r, IR_fcos_turns, x));
}

/* Small constant powers are cheaper, and more exact, by multiplication. */
static ir_value power(struct reader *r, ir_value x, ir_value y)
{
    uint64_t bits;
    double exponent = is_constant(r, y, &bits) ? spv_bits_to_float(bits, IR_B32) : 0;
    if (exponent == 0.5)
        return spv_sqrt(r, x);
    if (exponent == 1)
        return x;
    if (exponent == 2 || exponent == 3 || exponent == 4) {
        ir_value square = op2(r, IR_fmul, x, x);
        return exponent == 2 ? square : op2(r, IR_fmul, square, exponent == 3 ? x : square);
    }
    return spv_exp2(r, op2(r, IR_fmul, spv_log2(r, x), y));
}

static ir_value evaluate(struct reader *r, enum GLSLstd450 instruction, ir_value x, ir_value y)
{
    switch (instruction) {
    case GLSLstd450Sin: return circular(r, IR_fsin_turns, x);
    case GLSLstd450Cos: return circular(r, IR_fcos_turns, x);
    case GLSLstd450Tan: return tangent(r, x);
    case GLSLstd450Asin: return spv_copy_sign(r, first_quadrant_angle(r, x, other_leg(r, x)), x);
    case GLSLstd450Acos:
        return mirror_if_negative(r, first_quadrant_angle(r, other_leg(r, x), x), x);
    case GLSLstd450Atan:
        return spv_copy_sign(r, first_quadrant_angle(r, x, float_like(r, x, 1)), x);
    case GLSLstd450Atan2: return arctangent2(r, x, y);
    case GLSLstd450Sinh: return hyperbolic(r, x, true);
    case GLSLstd450Cosh: return hyperbolic(r, x, false);
    case GLSLstd450Tanh: return hyperbolic_tangent(r, x);
    case GLSLstd450Asinh: return spv_copy_sign(r, area_function(r, op1(r, IR_fabs, x), 1), x);
    case GLSLstd450Acosh: return area_function(r, x, -1);
    case GLSLstd450Atanh: return area_tangent(r, x);
    case GLSLstd450Pow: return power(r, x, y);
    case GLSLstd450Exp: return exponential(r, x);
    default: return logarithm(r, x);
    }
}

ir_value spv_transcendental(struct reader *r, enum GLSLstd450 instruction, ir_value x, ir_value y)
{
    enum ir_type type = type_of(r, x);
    spv_require(r, type != IR_B64, "the function takes floats of 16 or 32 bits");
    if (instruction == GLSLstd450Exp2)
        return spv_exp2(r, x);
    if (instruction == GLSLstd450Log2)
        return spv_log2(r, x);
    x = spv_convert_float(r, x, IR_B32);
    y = y ? spv_convert_float(r, y, IR_B32) : 0;
    return spv_convert_float(r, evaluate(r, instruction, x, y), type);
}
