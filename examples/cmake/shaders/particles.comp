// Moves each particle on by one frame.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "gravity.glsl"

struct Particle { vec3 position; float heat; vec3 velocity; };

layout(local_size_x = 64) in;
layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Frame { float seconds; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i >= particles.length())
        return;
    particles[i].velocity += GRAVITY * seconds;
    particles[i].position += particles[i].velocity * seconds;
    particles[i].heat *= exp(-seconds);
}
