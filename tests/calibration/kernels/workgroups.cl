/* Kernels whose lanes work together. workgroups.py says what each must leave in `out`. */
#include "common.h"

#define PARAMETERS global const uint *restrict in, global uint *out
#define RELAXED __ATOMIC_RELAXED
#define LANE (LOCAL_ID % WAVE)

INLINE void barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL prefix_sum(PARAMETERS)
{
    local uint sums[GROUP_SIZE];
    uint sum = in[GLOBAL_ID];
    for (uint step = 1; step < GROUP_SIZE; step *= 2) {
        sums[LOCAL_ID] = sum;
        barrier();
        if (LOCAL_ID >= step)
            sum += sums[LOCAL_ID - step];
        barrier();
    }
    out[GLOBAL_ID] = sum;
}

KERNEL reverse_bytes_in_lds(PARAMETERS)
{
    local uint words[GROUP_SIZE];
    local uchar *bytes = (local uchar *)words;
    for (uint i = 0; i < 4; i++)
        bytes[4 * GROUP_SIZE - 1 - (i * GROUP_SIZE + LOCAL_ID)] =
            ((global const uchar *)in)[(4 * GROUP_ID + i) * GROUP_SIZE + LOCAL_ID];
    barrier();
    out[GLOBAL_ID] = words[LOCAL_ID];
}

/* LLVM pairs these accesses into the two-address forms, with and without the stride of 64. */
KERNEL paired_lds_accesses(PARAMETERS)
{
    local uint words[2 * GROUP_SIZE];
    words[LOCAL_ID] = in[GLOBAL_ID];
    words[LOCAL_ID + GROUP_SIZE] = ~in[GLOBAL_ID];
    barrier();
    out[GLOBAL_ID] = words[LOCAL_ID + 1] + 3 * words[LOCAL_ID + 4] + 5 * words[LOCAL_ID / 2] +
                     7 * words[LOCAL_ID / 2 + 64];
}

/* The first load leaves stale lines in the reader's cache, which the fence has to drop. */
KERNEL exchange_through_memory(PARAMETERS)
{
    global uint *partner = out + (GLOBAL_ID ^ (GROUP_SIZE - 1));
    uint zero = *partner;
    barrier();
    out[GLOBAL_ID] = in[GLOBAL_ID] + zero;
    barrier();
    uint received = *partner;
    barrier();
    out[GLOBAL_ID] = received;
}

KERNEL histogram(PARAMETERS)
{
    local uint counts[16];
    if (LOCAL_ID < 16)
        counts[LOCAL_ID] = 0;
    barrier();
    __scoped_atomic_fetch_add(&counts[in[GLOBAL_ID] & 15], 1, RELAXED, __MEMORY_SCOPE_WRKGRP);
    barrier();
    if (LOCAL_ID < 16)
        __scoped_atomic_fetch_add(&out[LOCAL_ID], counts[LOCAL_ID], RELAXED, __MEMORY_SCOPE_DEVICE);
}

/* With one address for all lanes, LLVM reduces across the wave first. */
KERNEL reductions(PARAMETERS)
{
    uint value = in[GLOBAL_ID];
    if (value % 3 == 0)
        return;
    __scoped_atomic_fetch_add(&out[0], value, RELAXED, __MEMORY_SCOPE_DEVICE);
    __scoped_atomic_fetch_max(&out[1], value, RELAXED, __MEMORY_SCOPE_DEVICE);
    __scoped_atomic_fetch_min((global int *)&out[2], value, RELAXED, __MEMORY_SCOPE_DEVICE);
    __scoped_atomic_fetch_xor(&out[3], value, RELAXED, __MEMORY_SCOPE_DEVICE);
    __scoped_atomic_fetch_add((global ulong *)&out[4], value, RELAXED, __MEMORY_SCOPE_DEVICE);
}

/* Each lane claims a range of its own length and marks its end: the ranges must tile. */
KERNEL claim_ranges(PARAMETERS)
{
    uint length = in[GLOBAL_ID] & 1;
    uint start = __scoped_atomic_fetch_add(&out[0], length, RELAXED, __MEMORY_SCOPE_DEVICE);
    if (length)
        out[1 + start] = start + 1;
}

KERNEL multiply_by_compare_and_swap(PARAMETERS)
{
    global uint *product = &out[LOCAL_ID & 15];
    uint seen = 0;
    while (!__scoped_atomic_compare_exchange_n(product, &seen, (seen + 1) * (in[GLOBAL_ID] | 1) - 1,
                                               false, RELAXED, RELAXED, __MEMORY_SCOPE_DEVICE))
        ;
}

/* Passes plain stores from one workgroup to another by release and acquire. */
KERNEL last_group_sums(PARAMETERS)
{
    if (LOCAL_ID != 0)
        return;
    out[2 + GROUP_ID] = in[GROUP_ID] + out[2 + GROUP_ID];
    if (__scoped_atomic_fetch_add(&out[0], 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE) == 3)
        out[1] = out[2] + out[3] + out[4] + out[5];
}

KERNEL rank_in_ballot(PARAMETERS)
{
    if (in[GLOBAL_ID] & 1)
        return;
    ulong ballot = __builtin_amdgcn_ballot_w64(in[GLOBAL_ID] & 2);
    uint below = __builtin_amdgcn_mbcnt_hi(ballot >> 32, __builtin_amdgcn_mbcnt_lo(ballot, 0));
    out[GLOBAL_ID] = below << 8 | __builtin_popcountg(ballot);
}

/* Each round retires the lanes that hold the first active lane's key. */
KERNEL order_of_first_appearance(PARAMETERS)
{
    uint key = in[GLOBAL_ID] & 7, result = 0;
    bool waiting = true;
    for (uint round = 1; __builtin_amdgcn_ballot_w64(waiting); round++) {
        uint first = __builtin_ctzg(__builtin_amdgcn_ballot_w64(waiting));
        if (waiting && key == (uint)__builtin_amdgcn_readlane(key, first))
            result = round, waiting = false;
    }
    out[GLOBAL_ID] = result;
}

KERNEL shuffles(PARAMETERS)
{
    uint value = in[GLOBAL_ID];
    uint source = (LANE & 32) | (value & 31);
    out[GLOBAL_ID] = __builtin_amdgcn_ds_bpermute(source * 4, value) +
                     3 * __builtin_amdgcn_ds_swizzle(value, 0x141f) +
                     5 * __builtin_amdgcn_readfirstlane(value);
}

KERNEL raw_buffers(PARAMETERS)
{
    uint format = GENERATION <= 9 ? 0x00027fac : GENERATION == 10 ? 0x31016fac : 0x30016fac;
    __amdgpu_buffer_rsrc_t source = __builtin_amdgcn_make_buffer_rsrc((void *)in, 0, 1200, format);
    __amdgpu_buffer_rsrc_t result = __builtin_amdgcn_make_buffer_rsrc(out, 0, 1600, format);
    uint2 pair = __builtin_amdgcn_raw_buffer_load_b64(source, GLOBAL_ID / 2 * 8, 0, 0);
    uint byte = __builtin_amdgcn_raw_buffer_load_b8(source, GLOBAL_ID + 5, 0, 0);
    __builtin_amdgcn_raw_buffer_store_b32(pair.x - pair.y + byte + 1, result, GLOBAL_ID * 4, 0, 0);
}

/* More live values than registers. */
__attribute__((amdgpu_num_vgpr(24))) KERNEL spills(PARAMETERS)
{
    uint values[40], hash = 0;
#pragma unroll
    for (uint i = 0; i < 40; i++)
        values[i] = ((global const volatile uint *)in)[(GLOBAL_ID + i) % 512];
    barrier();
#pragma unroll
    for (uint i = 0; i < 80; i++)
        hash = (hash * 31) ^ values[i < 40 ? 39 - i : i - 40];
    out[GLOBAL_ID] = hash;
}
