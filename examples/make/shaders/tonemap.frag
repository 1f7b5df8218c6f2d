// Brings a frame's radiance into the display's range.
#version 450

layout(binding = 0) uniform sampler2D frame;
layout(push_constant) uniform Camera { float exposure; };
layout(location = 0) out vec4 color;

void main()
{
    vec3 radiance = exposure * texelFetch(frame, ivec2(gl_FragCoord.xy), 0).rgb;
    color = vec4(radiance / (1 + radiance), 1);
}
