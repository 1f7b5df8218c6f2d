/* Control flow, calls and private arrays. */
#include "function.h"

FUNCTION(nested_loops)
{
    uint seed = in->integers[0], total = 0, rounds = 0;
    for (uint i = 0; i < (in->integers[1] & 7); i++) {
        if (seed >> i & 1)
            continue;
        for (uint n = (seed >> 8 & 31) + i + 1; n != 1; n = n & 1 ? 3 * n + 1 : n / 2) {
            if (++rounds > 40)
                goto done;
            if (n == 13)
                break;
            total += n ^ i;
        }
        EMIT(total);
    }
    total = ~total;
done:
    EMIT(total), EMIT(rounds);
}

FUNCTION(switches)
{
    uint value = in->integers[1];
    switch (in->integers[0] % 7) {
    case 0: EMIT(value *= 3); __attribute__((fallthrough));
    case 1: EMIT(value += 5); break;
    case 2: return;
    case 4:
        if (in->floats[0] > 1)
            EMIT(value >>= 2);
        else
            value = -value;
        __attribute__((fallthrough));
    default: EMIT(value ^= 0x5555);
    }
    EMIT(value);
}

#define PRIVATE_ARRAY(name, T)                             \
    VECTOR_FUNCTION(name)                                  \
    {                                                      \
        volatile T array[16];                              \
        for (uint i = 0; i < 16; i++)                      \
            array[i] = (T)(in->integers[0] * (i + 1));     \
        array[in->integers[1] & 15] = (T)in->integers[2];  \
        EMIT(array[in->integers[2] & 15]), EMIT(array[3]); \
    }

PRIVATE_ARRAY(private_bytes, char)
PRIVATE_ARRAY(private_shorts, ushort)
PRIVATE_ARRAY(private_longs, ulong)

/* Small enough to stay in registers, where an index needs a loop or relative addressing. */
FUNCTION(indexed_registers)
{
    typedef uint uint16 __attribute__((ext_vector_type(16)));
    uint16 values = (uint16){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    values *= (uint)in->integers[0];
    values[in->integers[1] & 15] = 99;
    EMIT(values[in->integers[2] & 15]);
}

/* LLVM 22 looks for gfx11's wave64 mask-write hazard within one function at a time. The simulator
 * follows it across calls, and rightly reports this code. */
#if !(GENERATION == 11 && WAVE == 64)
__attribute__((noinline)) static uint accumulate(uint value, private uint *history)
{
    if (value & 1)
        return history[value >> 1 & 3] += value;
    return value / 2;
}

__attribute__((noinline)) static ulong twice(uint value, ulong scale)
{
    uint history[4] = {value, 2, 3, 5};
    uint first = accumulate(value, history);
    return accumulate(first, history) * scale + history[first & 3];
}

FUNCTION(calls)
{
    if (in->integers[2] & 2)
        EMIT(twice(in->integers[0], in->integers[1]));
    EMIT(twice(in->integers[1], 3));
}
#endif

static constant short primes[8] = {2, -3, 5, -7, 11, -13, 17, -19};

FUNCTION(constant_table)
{
    EMIT(primes[in->integers[0] & 7]);
}
