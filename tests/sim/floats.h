/* The three float formats. Arithmetic is done on doubles, which hold every value of each, and is
 * rounded to the result's format afterwards. A signalling NaN stays one in both directions. */
#ifndef SIM_FLOATS_H
#define SIM_FLOATS_H

#include "isa.h"

#include <math.h>
#include <string.h>

/* As the mode register numbers them. */
enum rounding { TO_NEAREST_EVEN, UPWARD, DOWNWARD, TOWARD_ZERO };

#define QUIET_BIT (1ull << 51)

static inline unsigned mantissa_bits(unsigned bits)
{
    return bits == 64 ? 52 : bits == 32 ? 23 : 10;
}

static inline uint64_t exponent_mask(unsigned bits)
{
    return low_bits(bits - 1) & ~low_bits(mantissa_bits(bits));
}

static inline uint64_t flush_denormal(uint64_t value, unsigned bits)
{
    return value & exponent_mask(bits) ? value : value & 1ull << (bits - 1);
}

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline bool is_signalling(double value)
{
    return isnan(value) && !(bits_of(value) & QUIET_BIT);
}

static inline double quiet(double value)
{
    return isnan(value) ? double_of(bits_of(value) | QUIET_BIT) : value;
}

double widen_slowly(uint64_t value, unsigned bits);
uint64_t narrow_nan(double value, unsigned bits);
uint64_t narrow_to_half(double value, enum rounding);
double round_to_integer(double value, enum rounding);
/* The lesser, or with `greater` the greater. -0 is below +0, and a number beats a quiet NaN. */
double extremum(double a, double b, bool greater, bool ieee);

static inline double widen(uint64_t value, unsigned bits)
{
    if (bits == 64)
        return double_of(value);
    if (bits == 16 || (value & exponent_mask(32)) == exponent_mask(32))
        return widen_slowly(value, bits);
    uint32_t word = (uint32_t)value;
    float single;
    memcpy(&single, &word, sizeof single);
    return single;
}

/* For 32 bits, the host's rounding mode must already be `rounding`. */
static inline uint64_t narrow(double value, unsigned bits, enum rounding rounding)
{
    if (bits == 64)
        return bits_of(value);
    if (isnan(value))
        return narrow_nan(value, bits);
    if (bits == 16)
        return narrow_to_half(value, rounding);
    float single = (float)value;
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    return word;
}

#endif
