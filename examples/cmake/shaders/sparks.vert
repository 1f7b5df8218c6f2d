// Draws each particle as a point.
#version 450

layout(push_constant) uniform Camera { mat4 view_projection; };
layout(location = 0) in vec4 position_and_heat;
layout(location = 0) out float heat;

void main()
{
    gl_Position = view_projection * vec4(position_and_heat.xyz, 1);
    gl_PointSize = 2;
    heat = position_and_heat.w;
}
