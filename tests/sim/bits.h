/* Bit operations that the scalar and the vector ALU both have. Searches give -1 for "none". */
#ifndef SIM_BITS_H
#define SIM_BITS_H

#include "isa.h"

static inline uint64_t count_ones(uint64_t value)
{
    return (uint64_t)__builtin_popcountll(value);
}

static inline uint64_t lowest_one(uint64_t value)
{
    return value ? (uint64_t)__builtin_ctzll(value) : UINT64_MAX;
}

/* Counted from the top. */
static inline uint64_t highest_one(uint64_t value, unsigned bits)
{
    return value ? (uint64_t)__builtin_clzll(value) - (64 - bits) : UINT64_MAX;
}

/* `value` is sign-extended. */
static inline uint64_t highest_unlike_sign(uint64_t value, unsigned bits)
{
    return highest_one((int64_t)value < 0 ? ~value : value, bits);
}

static inline uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed |= (value >> i & 1) << (bits - 1 - i);
    return reversed;
}

static inline uint64_t extract_unsigned(uint64_t value, unsigned offset, unsigned width)
{
    return value >> offset & low_bits(width);
}

/* `value` is sign-extended, so a field that passes its top is filled with the sign. */
static inline uint64_t extract_signed(uint64_t value, unsigned offset, unsigned width)
{
    uint64_t shifted = (uint64_t)((int64_t)value >> offset);
    return width == 0 ? 0 : (uint64_t)sign_extend(shifted, width < 64 ? width : 64);
}

#endif
