// Counts a frame's pixels by brightness, in steps of a quarter of a stop.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "luminance.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) readonly uniform image2D frame;
layout(binding = 1) buffer Histogram { uint bins[64]; };

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(frame))))
        return;
    float stops = log2(luminance(imageLoad(frame, pixel).rgb));
    atomicAdd(bins[uint(clamp(4 * stops + 32, 0, 63))], 1);
}
