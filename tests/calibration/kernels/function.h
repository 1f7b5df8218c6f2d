/* FUNCTION(name) { ... } defines a function of one sample, which stores its results with EMIT.
 * On the host it is exported as name_host. On the GPU it makes two kernels: name_vector takes a
 * sample a lane, and name_scalar a sample a workgroup, which moves the work to the scalar unit. */
#pragma once
#include "common.h"

#define MAX_RESULTS 96

/* compiled.py has the same layout. */
struct sample {
    ulong integers[3];
    double doubles[3];
    float floats[3];
    half halves[3];
};

#define PARAMETERS global const struct sample *restrict in, global ulong *restrict out
#define EMIT(value) (*out++ = (ulong)(value))

#ifdef __AMDGCN__
#define VECTOR_FUNCTION(name)                                \
    INLINE void name(PARAMETERS);                            \
    KERNEL name##_vector(PARAMETERS)                         \
    {                                                        \
        name(in + GLOBAL_ID, out + GLOBAL_ID * MAX_RESULTS); \
    }                                                        \
    INLINE void name(PARAMETERS)
#define FUNCTION(name)                                                                   \
    INLINE void name(PARAMETERS);                                                        \
    __attribute__((reqd_work_group_size(1, 1, 1))) kernel void name##_scalar(PARAMETERS) \
    {                                                                                    \
        name(in + GROUP_ID, out + GROUP_ID * MAX_RESULTS);                               \
    }                                                                                    \
    VECTOR_FUNCTION(name)
#else
#define FUNCTION(name)                           \
    INLINE void name(PARAMETERS);                \
    void name##_host(PARAMETERS, uint count)     \
    {                                            \
        for (uint i = 0; i < count; i++)         \
            name(in + i, out + i * MAX_RESULTS); \
    }                                            \
    INLINE void name(PARAMETERS)
#define VECTOR_FUNCTION FUNCTION
#endif
