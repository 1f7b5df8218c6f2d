/* The float operations that IEEE 754 defines exactly, so that GPU and host agree to the bit. */
#include "function.h"

/* Which NaN comes out, and which zero is the minimum of two, is the machine's choice. */
#define OVERLOADED INLINE __attribute__((overloadable))
OVERLOADED ulong bits(half x)
{
    return x != x ? 1ul << 16 : __builtin_astype(x, ushort);
}
OVERLOADED ulong bits(float x)
{
    return x != x ? 1ul << 32 : __builtin_astype(x, uint);
}
OVERLOADED ulong bits(double x)
{
    return x != x ? ~0ul : __builtin_astype(x, ulong);
}
#define EMIT_FLOAT(value) EMIT(bits(value))
#define EMIT_ANY_ZERO(value) EMIT((value) == 0 ? 0 : bits(value))

#define OF(operation) __builtin_elementwise_##operation

#define FLOAT_ARITHMETIC(name, T, field)                                                      \
    FUNCTION(name)                                                                            \
    {                                                                                         \
        T a = in->field[0], b = in->field[1], c = in->field[2];                               \
        EMIT_FLOAT(a + b), EMIT_FLOAT(a - b), EMIT_FLOAT(a * b), EMIT_FLOAT(a / b);           \
        EMIT_FLOAT((T)1 / c), EMIT_FLOAT(OF(sqrt)(a)), EMIT_FLOAT(OF(fma)(a, b, c));          \
        EMIT_FLOAT(OF(fma)(-a, OF(abs)(c), (T)0.5f)), EMIT_FLOAT(OF(fma)(b, (T)3.25f, c));    \
        EMIT_FLOAT(OF(fma)(a, c, (T)3.25f)), EMIT_FLOAT((T) - 4 * b), EMIT_FLOAT((T)100 - c); \
        EMIT_FLOAT(OF(floor)(a)), EMIT_FLOAT(OF(ceil)(a)), EMIT_FLOAT(OF(trunc)(a));          \
        EMIT_FLOAT(OF(rint)(a)), EMIT_FLOAT(OF(round)(a));                                    \
        EMIT_ANY_ZERO(OF(minnum)(a, b)), EMIT_ANY_ZERO(OF(maxnum)(a, b));                     \
        EMIT_ANY_ZERO(OF(minnum)(OF(minnum)(b, c), -a));                                      \
        EMIT_ANY_ZERO(OF(minnum)(OF(maxnum)((T)(a + c), (T)0), (T)1));                        \
        EMIT_FLOAT(b == b ? OF(copysign)(a, b) : c), EMIT_FLOAT(a < b ? -c : OF(abs)(a));     \
        EMIT(a == b), EMIT(a != c), EMIT(a <= b), EMIT(b > c), EMIT(a >= c), EMIT(!(a < c));  \
        EMIT(!(b <= c)), EMIT(a < b || a > b), EMIT(__builtin_isunordered(a, b));             \
        EMIT(__builtin_isinf(a)), EMIT(__builtin_isnormal(b)), EMIT(__builtin_isfinite(c));   \
    }

/* Converting a float that the integer cannot hold is undefined. */
#define EMIT_AS(I, low, high) EMIT(a > (low) && a < (high) ? (I)a : (I)0)

#define CONVERSIONS(name, T, field)                                                              \
    FUNCTION(name)                                                                               \
    {                                                                                            \
        T a = in->field[0];                                                                      \
        ulong n = in->integers[0];                                                               \
        EMIT_FLOAT((half)a), EMIT_FLOAT((float)a), EMIT_FLOAT((double)a);                        \
        EMIT_AS(uchar, -1, 256), EMIT_AS(short, -32768, 32768), EMIT_AS(ushort, -1, 65504);      \
        EMIT_AS(int, -0x1p31f, 0x1p31f), EMIT_AS(uint, -1, 0x1p32f);                             \
        EMIT_AS(long, -0x1p63f, 0x1p63f), EMIT_AS(ulong, -1, 0x1p64f);                           \
        EMIT_FLOAT((T)(uchar)(n >> 8)), EMIT_FLOAT((T)(short)n), EMIT_FLOAT((T)(ushort)n);       \
        EMIT_FLOAT((T)(int)n), EMIT_FLOAT((T)(uint)n), EMIT_FLOAT((T)(long)n), EMIT_FLOAT((T)n); \
    }

FLOAT_ARITHMETIC(floats16, half, halves)
FLOAT_ARITHMETIC(floats32, float, floats)
FLOAT_ARITHMETIC(floats64, double, doubles)
CONVERSIONS(conversions16, half, halves)
CONVERSIONS(conversions32, float, floats)
CONVERSIONS(conversions64, double, doubles)

VECTOR_FUNCTION(exponents)
{
    int scale = (char)in->integers[0], exponent;
    EMIT_FLOAT(__builtin_ldexpf(in->floats[0], scale));
    EMIT_FLOAT(__builtin_ldexp(in->doubles[0], scale * 9));
    EMIT_FLOAT(__builtin_frexpf(in->floats[1], &exponent));
    EMIT(__builtin_isfinite(in->floats[1]) ? exponent : 0);
    EMIT_FLOAT(__builtin_frexp(in->doubles[1], &exponent));
    EMIT(__builtin_isfinite(in->doubles[1]) ? exponent : 0);
}

typedef half half2 __attribute__((ext_vector_type(2)));

VECTOR_FUNCTION(packed_and_mixed_floats)
{
    half2 a = {in->halves[0], in->halves[1]}, b = {in->halves[2], in->halves[0]};
    half2 sum = a + b, product = a.yx * -b, fused = OF(fma)(a, b, (half2)2);
    EMIT_FLOAT(sum.x), EMIT_FLOAT(sum.y), EMIT_FLOAT(product.x), EMIT_FLOAT(product.y);
    EMIT_FLOAT(fused.x), EMIT_FLOAT(fused.y);
    EMIT_FLOAT(OF(fma)((float)a.x, (float)a.y, in->floats[0]));
}
