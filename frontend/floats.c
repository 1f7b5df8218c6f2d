/* Division, roots, exp2 and log2, from the hardware's approximations. Those are good enough for
 * Vulkan at 16 and 32 bits, but flush 32-bit denormals; at 64 bits they are refined to within a
 * unit in the last place. */
#include "frontend/emit.h"

ir_value spv_copy_sign(struct reader *r, ir_value magnitude, ir_value sign)
{
    ir_value sign_bit = op_int(r, IR_and, sign, (uint64_t)1 << (width_of(r, sign) - 1));
    return op2(r, IR_or, magnitude, sign_bit);
}

static bool needs_denormals(const struct reader *r, ir_value x)
{
    return type_of(r, x) == IR_B32 && r->module->interface.float32.keep_denormals;
}

static ir_value choose_float(struct reader *r, ir_value condition, ir_value like, double a,
                             double b)
{
    ir_value if_true = float_like(r, like, a);
    return choose(r, condition, if_true, float_like(r, like, b));
}

static ir_value scale_if(struct reader *r, ir_value condition, ir_value x, double factor)
{
    return op2(r, IR_fmul, x, choose_float(r, condition, x, factor, 1));
}

/* Divides the significands, so that no step can overflow or meet a denormal. */
static ir_value divide_scaled(struct reader *r, ir_value a, ir_value b)
{
    unsigned flags = begin_exact(r);
    ir_value exponent = convert(r, IR_fexponent, IR_B32, a);
    exponent = op2(r, IR_isub, exponent, convert(r, IR_fexponent, IR_B32, b));
    a = op1(r, IR_fmantissa, a);
    b = op1(r, IR_fmantissa, b);
    ir_value reciprocal = op1(r, IR_frcp, b), quotient = op2(r, IR_fmul, a, reciprocal);
    if (type_of(r, a) == IR_B64) {
        ir_value minus_b = op1(r, IR_fneg, b), one = float_like(r, b, 1);
        for (unsigned step = 0; step < 2; step++) /* Newton's method */
            reciprocal = ffma(r, ffma(r, minus_b, reciprocal, one), reciprocal, reciprocal);
        ir_value refined = op2(r, IR_fmul, a, reciprocal);
        refined = ffma(r, ffma(r, minus_b, refined, a), reciprocal, refined);
        /* Zeros and infinities are right in the first quotient, and spoilt in the refined one. */
        quotient = choose(r, op_float(r, IR_fne, refined, 0), refined, quotient);
    }
    quotient = op2(r, IR_fldexp, quotient, exponent);
    end_exact(r, flags);
    return quotient;
}

ir_value spv_divide(struct reader *r, ir_value a, ir_value b)
{
    uint64_t bits;
    enum ir_type type = type_of(r, b);
    if (is_constant(r, b, &bits)) {
        double divisor = spv_bits_to_float(bits, type), size = divisor < 0 ? -divisor : divisor;
        bool is_exact = !(bits & low_bits(52));
        if (type == IR_B32 ? size >= 0x1p-126 && size <= 0x1p126
                           : type == IR_B64 && is_exact && size >= 0x1p-1022 && size <= 0x1p1022)
            return op_float(r, IR_fmul, a, 1 / divisor);
    }
    if (type == IR_B64 || needs_denormals(r, b))
        return divide_scaled(r, a, b);
    return op2(r, IR_fmul, a, op1(r, IR_frcp, b));
}

/* Goldschmidt's iteration: `root` tends to the root, and `half` to half its inverse. */
static ir_value sqrt_double(struct reader *r, ir_value x)
{
    unsigned flags = begin_exact(r);
    ir_value is_tiny = op_float(r, IR_flt, x, 0x1p-768); /* the residual would be denormal */
    ir_value scaled = scale_if(r, is_tiny, x, 0x1p256), inverse = op1(r, IR_frsq, scaled);
    ir_value root = op2(r, IR_fmul, scaled, inverse), half = op_float(r, IR_fmul, inverse, 0.5);
    ir_value minus_half = op1(r, IR_fneg, half);
    ir_value error = ffma(r, minus_half, root, float_like(r, x, 0.5));
    root = ffma(r, root, error, root);
    half = ffma(r, half, error, half);
    for (unsigned step = 0; step < 2; step++)
        root = ffma(r, ffma(r, op1(r, IR_fneg, root), root, scaled), half, root);
    root = scale_if(r, is_tiny, root, 0x1p-128);
    ir_value is_number = op2(r, IR_fordered, root, root); /* not so for zero and infinity */
    root = choose(r, is_number, root, op1(r, IR_fsqrt, x));
    end_exact(r, flags);
    return root;
}

/* Lifts a denormal by 2^24 before `op`, and corrects the result with `undo` and `amount`. */
static ir_value with_denormals(struct reader *r, enum ir_op op, ir_value x, enum ir_op undo,
                               double amount)
{
    if (!needs_denormals(r, x))
        return op1(r, op, x);
    unsigned flags = begin_exact(r);
    ir_value is_tiny = op_float(r, IR_flt, x, 0x1p-126);
    ir_value result = op1(r, op, scale_if(r, is_tiny, x, 0x1p24));
    result = op2(r, undo, result, choose_float(r, is_tiny, x, amount, undo == IR_fmul ? 1 : 0));
    end_exact(r, flags);
    return result;
}

ir_value spv_sqrt(struct reader *r, ir_value x)
{
    return type_of(r, x) == IR_B64 ? sqrt_double(r, x)
                                   : with_denormals(r, IR_fsqrt, x, IR_fmul, 0x1p-12);
}

ir_value spv_inverse_sqrt(struct reader *r, ir_value x)
{
    if (type_of(r, x) != IR_B64)
        return with_denormals(r, IR_frsq, x, IR_fmul, 0x1p12);
    ir_value root = sqrt_double(r, x);
    return divide_scaled(r, float_like(r, x, 1), root);
}

ir_value spv_log2(struct reader *r, ir_value x)
{
    return with_denormals(r, IR_flog2, x, IR_fadd, -24);
}

ir_value spv_exp2(struct reader *r, ir_value x)
{
    if (!needs_denormals(r, x))
        return op1(r, IR_fexp2, x);
    unsigned flags = begin_exact(r);
    ir_value is_tiny = op_float(r, IR_flt, x, -126);
    ir_value result = op1(r, IR_fexp2, op2(r, IR_fadd, x, choose_float(r, is_tiny, x, 64, 0)));
    result = scale_if(r, is_tiny, result, 0x1p-64);
    end_exact(r, flags);
    return result;
}

ir_value spv_flush_denormal(struct reader *r, ir_value x)
{
    const struct ir_interface *interface = &r->module->interface;
    struct ir_float_mode mode =
        type_of(r, x) == IR_B32 ? interface->float32 : interface->float16_64;
    return mode.keep_denormals || mode.flush_is_optional ? x : op_float(r, IR_fmul, x, 1);
}
