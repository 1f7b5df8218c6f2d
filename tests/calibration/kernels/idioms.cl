/* Code that LLVM has special instructions for: SDWA, medians, mixed precision, dot products, and
 * loads from a table beside the code. */
#include "function.h"

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define FMA __builtin_elementwise_fma
#define BYTE(value, n) ((uchar)((value) >> 8 * (n)))
#define SIGNED_BYTE(value, n) ((char)((value) >> 8 * (n)))
#define EMIT_SINGLE(x) EMIT((x) != (x) ? 1ul << 32 : __builtin_astype((float)(x), uint))

FUNCTION(parts_of_dwords)
{
    uint a = in->integers[0], b = in->integers[1], c = in->integers[2];
    EMIT(BYTE(a, 1) + b), EMIT((uint)(SIGNED_BYTE(a, 2) - (short)(b >> 16)));
    EMIT(BYTE(b, 3) * (c >> 16)), EMIT((uint)(SIGNED_BYTE(c, 1) * (short)a));
    EMIT(BYTE(a, 2) < (ushort)c), EMIT(SIGNED_BYTE(b, 1) > (int)c >> 16);
    EMIT((a + (c >> 16)) << 16), EMIT((b ^ c) << 24 | BYTE(a, 0)), EMIT(c << (BYTE(b, 2) & 31));
    EMIT_SINGLE((float)BYTE(a, 0)), EMIT_SINGLE((float)BYTE(b, 1)), EMIT_SINGLE((float)BYTE(c, 2));
    EMIT_SINGLE((float)BYTE(a, 3)), EMIT_SINGLE((float)SIGNED_BYTE(c, 3));
    EMIT_SINGLE(__builtin_astype((ushort)(b >> 16), half));
}

FUNCTION(three_operands)
{
    uint a = in->integers[0], b = in->integers[1], c = in->integers[2];
    EMIT((a ^ b) + c), EMIT((b << 1) + c), EMIT((c << 2) + a), EMIT((a << 4) + b), EMIT(~(a | c));
    EMIT(MAX(MIN(a, b), MIN(MAX(a, b), c))), EMIT(MIN(MAX((int)a, -100), 7000));
    EMIT((uint)(((int)(a << 8) >> 8) * (long)((int)(b << 8) >> 8)) + c);
    EMIT((uint)(((ulong)a << 32 | b) >> (c & 31))), EMIT(((1u << (a & 31)) - 1) << (b & 31));
    EMIT(a >> (b & 31) & 1 ? c * 1000 : c + 1000), EMIT(b < 3000 ? a : ~(a & c));
}

#define PRODUCT(A, B, n) (A(a, n) * B(b, n))
#define DOT(A, B) (PRODUCT(A, B, 0) + PRODUCT(A, B, 1) + PRODUCT(A, B, 2) + PRODUCT(A, B, 3))

VECTOR_FUNCTION(dot_products)
{
    uint a = in->integers[0], b = in->integers[1], c = in->integers[2];
#if GENERATION >= 11
    EMIT(__builtin_amdgcn_udot4(a, b, c, false));
    EMIT((uint)__builtin_amdgcn_sudot4(true, a, true, b, c, false));
#elif GENERATION == 10 || defined(__gfx906__)
    EMIT(__builtin_amdgcn_udot4(a, b, c, false));
    EMIT((uint)__builtin_amdgcn_sdot4(a, b, c, false));
#else
    EMIT(DOT(BYTE, BYTE) + c), EMIT(DOT(SIGNED_BYTE, SIGNED_BYTE) + c);
#endif
}

VECTOR_FUNCTION(mixed_precision)
{
    half a = in->halves[0], b = in->halves[1], c = in->halves[2];
    float x = in->floats[0], y = in->floats[1];
    EMIT_SINGLE(FMA((float)b, -x, (float)c)), EMIT_SINGLE((half)FMA((float)a, (float)b, y));
    EMIT_SINGLE(FMA(x, y, __builtin_elementwise_abs((float)b))), EMIT_SINGLE(x > y ? -x : y);
}

#ifdef __AMDGCN__
#define BESIDE_THE_CODE __attribute__((section(".text.tables")))
#else
#define BESIDE_THE_CODE
#endif

static constant uint squares[8] BESIDE_THE_CODE = {0, 1, 4, 9, 16, 25, 36, 0xffffffcf};
static constant short steps[4] BESIDE_THE_CODE = {-300, 20, -1, 4000};

FUNCTION(tables)
{
    EMIT(squares[in->integers[0] & 7]), EMIT(steps[in->integers[1] & 3]);
}
