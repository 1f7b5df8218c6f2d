// Post-processing of a multisampled frame: inks the places where depth jumps, darkens the corners,
// maps the radiance to the display's range and resolves the samples.
#version 450

layout(binding = 0) uniform sampler2DMS radiance;
layout(binding = 1) uniform sampler2DMS depth;

layout(location = 0) in vec2 screen_position;
layout(location = 0) out vec4 color;

const vec3 INK = vec3(0.01, 0.01, 0.03);
const float LEAST_JUMP = 0.008, FULL_JUMP = 0.025;

float depth_at(ivec2 pixel, int sample_index)
{
    return texelFetch(depth, clamp(pixel, ivec2(0), textureSize(depth) - 1), sample_index).r;
}

// The Laplacian is zero on any flat surface, however steep.
float depth_jump(ivec2 pixel, int sample_index)
{
    const ivec2 NEIGHBORS[] = {ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1)};
    float sum = -4 * depth_at(pixel, sample_index);
    for (int i = 0; i < NEIGHBORS.length(); i++)
        sum += depth_at(pixel + NEIGHBORS[i], sample_index);
    return abs(sum);
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float vignette = 1 - 0.3 * dot(screen_position, screen_position);
    int samples = textureSamples(radiance);

    // Mapping each sample before the average keeps bright edges smooth.
    vec3 sum = vec3(0);
    for (int i = 0; i < samples; i++) {
        vec3 mapped = 1 - exp(-vignette * texelFetch(radiance, pixel, i).rgb);
        sum += mix(mapped, INK, smoothstep(LEAST_JUMP, FULL_JUMP, depth_jump(pixel, i)));
    }
    color = vec4(sum / samples, 1);
}
