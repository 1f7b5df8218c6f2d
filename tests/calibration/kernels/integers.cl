/* Integer arithmetic of each width. Nothing here is undefined for any input. */
#include "function.h"

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

#define ARITHMETIC(name, U, S, BITS)                                                            \
    FUNCTION(name)                                                                              \
    {                                                                                           \
        U a = in->integers[0], b = in->integers[1], c = in->integers[2];                        \
        S x = a, y = b, z = c;                                                                  \
        uint count = b & (BITS - 1);                                                            \
        EMIT((U)(a + b)), EMIT((U)(a - b)), EMIT((U)(1u * a * b)), EMIT((U)(1u * a * c + b));   \
        EMIT((U)(a + b + c)), EMIT((U)(1000 - a)), EMIT((U)(a * 77777u)), EMIT((S) - a);        \
        EMIT(a & b), EMIT(a | b | c), EMIT(a ^ b ^ c), EMIT((U) ~(a ^ c)), EMIT(a & ~c);        \
        EMIT((a & b) | (~a & c)), EMIT((U)(b | ~c)), EMIT((U)((a << 3) + c));                   \
        EMIT((U)(a << count)), EMIT(a >> count), EMIT(x >> count), EMIT(a >> 3 & 15);           \
        EMIT((U)(a << count | a >> (-count & (BITS - 1)))), EMIT((S)(a << 2) >> 5);             \
        EMIT(MIN(a, b)), EMIT(MAX(a, b)), EMIT(MIN(x, y)), EMIT(MAX(x, y));                     \
        EMIT(MIN(MIN(a, c), (U)(b + 1))), EMIT(MAX(MIN(z, (S)100), (S) - 7));                   \
        EMIT((U)__builtin_elementwise_abs((S)(x | 1)));                                         \
        EMIT(__builtin_elementwise_add_sat(a, b)), EMIT(__builtin_elementwise_sub_sat(a, b));   \
        EMIT(__builtin_elementwise_add_sat(x, y)), EMIT(__builtin_elementwise_sub_sat(x, y));   \
        EMIT(__builtin_popcountg(a)), EMIT(__builtin_clzg(a, -1)), EMIT(__builtin_ctzg(a, -1)); \
        EMIT(__builtin_elementwise_bitreverse(a));                                              \
        EMIT(a == b), EMIT(a != c), EMIT(a < b), EMIT(a <= c), EMIT(b > c), EMIT(a >= 34);      \
        EMIT(x < y), EMIT(x <= z), EMIT(y > z), EMIT(x < z && a > b ? b : c);                   \
    }

#define DIVISION(name, U, S)                                                       \
    FUNCTION(name)                                                                 \
    {                                                                              \
        U a = in->integers[0], b = in->integers[1];                                \
        U divisor = b ? b : 3;                                                     \
        S signed_divisor = (S)divisor == -1 ? 5 : (S)divisor;                      \
        EMIT(a / divisor), EMIT(a % divisor), EMIT(a / 7);                         \
        EMIT((S)a / signed_divisor), EMIT((S)a % signed_divisor), EMIT((S)a % 10); \
    }

ARITHMETIC(integers8, uchar, char, 8)
ARITHMETIC(integers16, ushort, short, 16)
ARITHMETIC(integers32, uint, int, 32)
ARITHMETIC(integers64, ulong, long, 64)
DIVISION(division8, uchar, char)
DIVISION(division16, ushort, short)
DIVISION(division32, uint, int)
DIVISION(division64, ulong, long)

FUNCTION(mixed_widths)
{
    uint a = in->integers[0], b = in->integers[1], sum;
    ulong c = in->integers[2];
    EMIT((ulong)a * b + c), EMIT((ulong)((long)(int)a * (int)b) + c);
    EMIT((ulong)a * b >> 32), EMIT((long)(int)a * (int)b >> 32);
    EMIT((a & 0xffffff) * (b & 0xffffff) + (uint)c), EMIT((short)a * (char)b);
    EMIT(__builtin_bswap32(a)), EMIT(__builtin_bswap64(c)), EMIT(a << 16 | (b & 0xffff));
    EMIT((a >> 8 & 0xff) + (b >> 16)), EMIT((a & 0xff00ff00) | (b >> 8 & 0x00ff00ff));
    EMIT(__builtin_add_overflow(a, b, &sum) + c), EMIT(__builtin_sub_overflow(a, b, &sum) + sum);
}

typedef ushort ushort2 __attribute__((ext_vector_type(2)));
typedef short short2 __attribute__((ext_vector_type(2)));
#define EMIT_PAIR(value) EMIT(__builtin_astype(value, uint))

VECTOR_FUNCTION(packed_integers)
{
    ushort2 a = __builtin_astype((uint)in->integers[0], ushort2);
    ushort2 b = __builtin_astype((uint)in->integers[1], ushort2);
    short2 x = __builtin_astype(a, short2), y = __builtin_astype(b, short2);
    EMIT_PAIR(a + b), EMIT_PAIR(a - b.yx), EMIT_PAIR(a * b + a.yy), EMIT_PAIR(a + (ushort)3);
    EMIT_PAIR(a << b), EMIT_PAIR(a >> b), EMIT_PAIR(x >> y), EMIT_PAIR(b - (ushort)1);
    EMIT_PAIR(MIN(a, b)), EMIT_PAIR(MAX(x, y)), EMIT_PAIR(__builtin_elementwise_add_sat(x, y));
}
