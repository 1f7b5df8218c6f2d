/* What the calibration kernels share, on the GPU and on the host. */
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef uint uint2 __attribute__((ext_vector_type(2)));
typedef uint uint3 __attribute__((ext_vector_type(3)));
typedef uint uint4 __attribute__((ext_vector_type(4)));

#define INLINE static inline __attribute__((always_inline))

#ifdef __AMDGCN__
#define GROUP_SIZE 128
#define KERNEL __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID (GROUP_ID * GROUP_SIZE + LOCAL_ID)
#endif
