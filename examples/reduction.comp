// Adds `count` integers to `total`, with any number of workgroups.
// The sum narrows in steps: each invocation, each subgroup, the workgroup, then one atomic.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

const uint GROUP_SIZE = 256;
layout(local_size_x = GROUP_SIZE) in;

layout(push_constant) uniform Parameters { uint count; };
layout(binding = 0) readonly buffer Input { uint values[]; };
layout(binding = 1) buffer Output { uint total; };

shared uint subgroup_sums[GROUP_SIZE];

void main()
{
    uint stride = gl_NumWorkGroups.x * GROUP_SIZE;
    uint sum = 0;
    for (uint i = gl_GlobalInvocationID.x; i < count; i += stride)
        sum += values[i];

    sum = subgroupAdd(sum);
    if (subgroupElect())
        subgroup_sums[gl_SubgroupID] = sum;
    barrier();

    if (gl_SubgroupID == 0) {
        sum = 0;
        for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize)
            sum += subgroup_sums[i];
        sum = subgroupAdd(sum);
        if (subgroupElect())
            atomicAdd(total, sum);
    }
}
