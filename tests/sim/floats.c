/* Halves, NaNs and explicit rounding: what the host's conversions do not provide. */
#include "floats.h"

enum { HALF_BIAS = 15, HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

double widen_slowly(uint64_t value, unsigned bits)
{
    uint64_t sign = (value >> (bits - 1) & 1) << 63;
    uint64_t mantissa = value & low_bits(mantissa_bits(bits));
    if ((value & exponent_mask(bits)) == exponent_mask(bits))
        return double_of(sign | exponent_mask(64) | mantissa << (52 - mantissa_bits(bits)));
    uint64_t exponent = field(value, 10, 5);
    if (exponent == 0)
        return double_of(sign | bits_of((double)mantissa * 0x1p-24));
    return double_of(sign | (exponent - HALF_BIAS + 1023) << 52 | mantissa << 42);
}

uint64_t narrow_nan(double value, unsigned bits)
{
    uint64_t wide = bits_of(value);
    uint64_t payload = (wide & low_bits(52)) >> (52 - mantissa_bits(bits));
    return (wide >> 63) << (bits - 1) | exponent_mask(bits) | payload;
}

double round_to_integer(double value, enum rounding rounding)
{
    switch (rounding) {
    case UPWARD: return ceil(value);
    case DOWNWARD: return floor(value);
    case TOWARD_ZERO: return trunc(value);
    default: return fabs(value - trunc(value)) == 0.5 ? 2 * round(value / 2) : round(value);
    }
}

uint64_t narrow_to_half(double value, enum rounding rounding)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isinf(value))
        return sign | HALF_INFINITY;
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    /* The leading one, and any carry out of the mantissa, add themselves to the exponent. */
    uint64_t significand = (uint64_t)fabs(round_to_integer(ldexp(value, 10 - exponent), rounding));
    uint64_t magnitude = ((uint64_t)(exponent + HALF_BIAS - 1) << 10) + significand;
    if (magnitude < HALF_INFINITY)
        return sign | magnitude;
    bool outward = rounding == TO_NEAREST_EVEN || rounding == (sign ? DOWNWARD : UPWARD);
    return sign | (outward ? HALF_INFINITY : HALF_INFINITY - 1);
}

double extremum(double a, double b, bool greater, bool ieee)
{
    if (isnan(a) || isnan(b)) {
        if (ieee && (is_signalling(a) || is_signalling(b)))
            return quiet(is_signalling(a) ? a : b);
        return isnan(b) ? a : b;
    }
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == greater ? b : a;
}
