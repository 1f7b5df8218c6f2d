/* The meaning of each operation, in 128-bit integers and the host's floats. */
#include <math.h>
#include <stdlib.h>

#include "tests/ir/tool.h"

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;

static wide as_signed(uint64_t bits, unsigned width)
{
    return width && bits >> (width - 1) & 1 ? (wide)bits - ((wide)1 << width) : (wide)bits;
}

/* The first set bit met in this direction, as a count of steps; -1 if there is none. */
static wide scan(uint64_t bits, unsigned width, bool from_top)
{
    for (unsigned i = 0; i < width; i++)
        if (bits >> (from_top ? width - 1 - i : i) & 1)
            return i;
    return -1;
}

static wide gather(uint64_t bits, bool reverse)
{
    wide result = 0;
    for (unsigned i = 0; i < (reverse ? 32 : 64); i++)
        result = result * (reverse ? 2 : 1) + (bits >> i & 1);
    return result;
}

static wide sum_of_byte_products(uint64_t a, uint64_t b, bool is_signed)
{
    wide sum = 0;
    for (; a; a /= 256, b /= 256)
        sum +=
            is_signed ? as_signed(a % 256, 8) * as_signed(b % 256, 8) : (wide)(a % 256 * (b % 256));
    return sum;
}

static wide calculate_integer(const struct calculation *calculation)
{
    unsigned width = ir_type_bits(calculation->source);
    uint64_t a = calculation->args[0], b = calculation->args[1], c = calculation->args[2];
    wide x = as_signed(a, width), y = as_signed(b, width);
    switch (calculation->op) {
    case IR_select: return a ? b : c;
    case IR_iadd: return x + y;
    case IR_isub: return x - y;
    case IR_imul: return x * y;
    case IR_umul24: return (wide)(a % 0x1000000) * (b % 0x1000000);
    case IR_umul_high: return (wide)((unsigned_wide)a * b >> width);
    case IR_smul_high: return x * y >> width;
    case IR_udot4:
    case IR_sdot4: return sum_of_byte_products(a, b, calculation->op == IR_sdot4);
    case IR_udiv: return b ? a / b : 0xdeadbeefdeadbeef;
    case IR_umod: return b ? a % b : 0xdeadbeefdeadbeef;
    case IR_sdiv: return b ? x / y : 0xdeadbeefdeadbeef;
    case IR_srem: return b ? x % y : 0xdeadbeefdeadbeef;
    case IR_and: return x & y;
    case IR_or: return x | y;
    case IR_xor: return x ^ y;
    case IR_not: return -1 - x;
    case IR_shl: return x * ((wide)1 << b % width);
    case IR_lshr: return a >> b % width;
    case IR_ashr: return x >> b % width;
    case IR_umin: return a < b ? a : b;
    case IR_umax: return a > b ? a : b;
    case IR_smin: return x < y ? x : y;
    case IR_smax: return x > y ? x : y;
    case IR_ubfe: return (a >> b % 32) % ((uint64_t)1 << c % 32);
    case IR_sbfe: return as_signed((uint64_t)(x >> b % 32) % ((uint64_t)1 << c % 32), c % 32);
    case IR_bit_reverse: return gather(a, true);
    case IR_bit_count: return gather(a, false);
    case IR_lowest_bit: return scan(a, width, false);
    case IR_leading_zeros: return scan(a, width, true);
    case IR_ieq: return a == b;
    case IR_ine: return a != b;
    case IR_ult: return a < b;
    case IR_ule: return a <= b;
    case IR_slt: return x < y;
    case IR_sle: return x <= y;
    case IR_zext: return a;
    case IR_sext:
    case IR_trunc: return x;
    case IR_pack64: return a + ((wide)b << 32);
    case IR_high32: return a >> 32;
    default: abort();
    }
}

static float float_of(uint64_t bits)
{
    union {
        uint32_t bits;
        float value;
    } both = {.bits = (uint32_t)bits};
    return both.value;
}

static uint64_t bits_of(float value)
{
    union {
        float value;
        uint32_t bits;
    } both = {.value = value};
    return both.bits;
}

bool is_nan32(uint64_t bits)
{
    return isnan(float_of(bits));
}

static float flush(const struct calculation *calculation, float value)
{
    bool flushes = calculation->flushes_denormals && fpclassify(value) == FP_SUBNORMAL;
    return flushes ? copysignf(0, value) : value;
}

/* -0 counts as less than +0. */
static float extreme(float a, float b, bool larger)
{
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less != larger ? a : b;
}

static float calculate_real(const struct calculation *calculation, float a, float b, float c)
{
    switch (calculation->op) {
    case IR_fadd: return a + b;
    case IR_fmul: return a * b;
    case IR_ffma: return fmaf(a, b, c);
    case IR_fmin: return extreme(a, b, false);
    case IR_fmax: return extreme(a, b, true);
    case IR_fsaturate: return extreme(extreme(a, 0, true), 1, false);
    case IR_ffloor: return floorf(a);
    case IR_fceil: return ceilf(a);
    case IR_ftrunc: return truncf(a);
    case IR_fround_even: return nearbyintf(a);
    default: abort();
    }
}

static uint64_t calculate_float(const struct calculation *calculation)
{
    const uint64_t *args = calculation->args;
    float a = flush(calculation, float_of(args[0])), b = flush(calculation, float_of(args[1]));
    float c = flush(calculation, float_of(args[2]));
    switch (calculation->op) {
    case IR_fneg: return args[0] ^ 0x80000000;
    case IR_fabs: return args[0] & 0x7fffffff;
    case IR_feq: return a == b;
    case IR_fne: return islessgreater(a, b);
    case IR_flt: return a < b;
    case IR_fle: return a <= b;
    case IR_fordered: return !isunordered(a, b);
    default: return bits_of(flush(calculation, calculate_real(calculation, a, b, c)));
    }
}

uint64_t calculate(const struct calculation *calculation)
{
    if (calculation->op == IR_sint_to_float)
        return bits_of((float)(int32_t)calculation->args[0]);
    if (calculation->op == IR_uint_to_float)
        return bits_of((float)(uint32_t)calculation->args[0]);
    if (ir_ops[calculation->op].properties & IR_FLOAT)
        return calculate_float(calculation);
    return (uint64_t)calculate_integer(calculation) & low_bits(ir_type_bits(calculation->type));
}
