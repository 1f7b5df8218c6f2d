// Places a mesh in the world and projects it. mesh.json gives its compact vertex formats.
#version 450

layout(binding = 0) uniform Scene {
    mat4 view_projection;
    vec4 eye;
    vec4 to_light;
};
layout(push_constant) uniform Object { mat4 model; };  // rotates and moves, but does not scale

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 surface_uv;

void main()
{
    world_position = (model * vec4(position, 1)).xyz;
    world_normal = mat3(model) * normal;
    surface_uv = uv;
    gl_Position = view_projection * vec4(world_position, 1);
}
