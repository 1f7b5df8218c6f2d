// A spark fades from white to red as it cools.
#version 450

layout(location = 0) in float heat;
layout(location = 0) out vec4 radiance;

void main()
{
    radiance = vec4(heat, heat * heat, heat * heat * heat, 1);
}
