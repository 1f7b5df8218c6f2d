// Writes an indirect draw for each object whose bounding sphere touches the view frustum.
// A subgroup reserves the places for all of its draws with one atomic.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 64) in;

struct Object {
    vec3 center;
    float radius;
    uint first_index;
    uint index_count;
};

// VkDrawIndexedIndirectCommand
struct Draw {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

// Each plane is a unit normal that points inwards, and a distance.
layout(binding = 0) uniform Camera { vec4 planes[6]; };
layout(binding = 1) readonly buffer Scene { Object objects[]; };
layout(binding = 2) buffer Draws { uint draw_count; Draw draws[]; };

bool touches_frustum(vec3 center, float radius)
{
    for (int i = 0; i < 6; i++)
        if (dot(planes[i].xyz, center) + planes[i].w < -radius)
            return false;
    return true;
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    bool visible = id < objects.length() && touches_frustum(objects[id].center, objects[id].radius);

    uvec4 survivors = subgroupBallot(visible);
    uint survivor_count = subgroupBallotBitCount(survivors);
    uint first_place = 0;
    if (subgroupElect())
        first_place = atomicAdd(draw_count, survivor_count);
    uint place = subgroupBroadcastFirst(first_place) + subgroupBallotExclusiveBitCount(survivors);

    if (visible)
        draws[place] = Draw(objects[id].index_count, 1, objects[id].first_index, 0, id);
}
