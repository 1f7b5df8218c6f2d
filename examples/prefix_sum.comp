// Exclusive prefix sums of rows of `row_length` integers. A workgroup takes one row, and scans it
// a chunk at a time, carrying the total from chunk to chunk.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

const uint GROUP_SIZE = 128;
layout(local_size_x = GROUP_SIZE) in;

layout(push_constant) uniform Parameters { uint row_length; };
layout(binding = 0) readonly buffer Input { uint values[]; };
layout(binding = 1) writeonly buffer Output { uint sums[]; };

shared uint subgroup_totals[GROUP_SIZE];

// Returns the sum over the invocations before this one. `total` is the sum over all of them.
uint workgroup_exclusive_sum(uint value, out uint total)
{
    uint before = subgroupExclusiveAdd(value);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1)
        subgroup_totals[gl_SubgroupID] = before + value;
    barrier();

    total = 0;
    for (uint i = 0; i < gl_NumSubgroups; i++) {
        if (i == gl_SubgroupID)
            before += total;
        total += subgroup_totals[i];
    }
    barrier();
    return before;
}

void main()
{
    uint row_start = gl_WorkGroupID.x * row_length;
    uint place = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;

    uint carry = 0;
    for (uint chunk = 0; chunk < row_length; chunk += GROUP_SIZE) {
        uint i = chunk + place;
        uint total;
        uint before = workgroup_exclusive_sum(i < row_length ? values[row_start + i] : 0, total);
        if (i < row_length)
            sums[row_start + i] = carry + before;
        carry += total;
    }
}
