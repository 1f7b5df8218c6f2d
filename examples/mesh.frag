// Lights a textured surface with the sky and one distant lamp. The texture's alpha is its gloss.
#version 450

layout(binding = 0) uniform Scene {
    mat4 view_projection;
    vec4 eye;
    vec4 to_light;
};
layout(binding = 1) uniform sampler2D surface;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 surface_uv;

layout(location = 0) out vec4 radiance;

const vec3 GROUND = vec3(0.12, 0.09, 0.07), SKY = vec3(0.3, 0.38, 0.55);
const vec3 LAMP = vec3(2.4, 2.2, 1.9);
const float SHININESS = 48;

void main()
{
    vec4 material = texture(surface, surface_uv);
    vec3 normal = normalize(world_normal);
    vec3 halfway = normalize(normalize(eye.xyz - world_position) + to_light.xyz);

    vec3 ambient = mix(GROUND, SKY, normal.y * 0.5 + 0.5);
    vec3 direct = LAMP * max(dot(normal, to_light.xyz), 0);
    float highlight = pow(max(dot(normal, halfway), 0), SHININESS);
    radiance = vec4(material.rgb * (ambient + direct) + material.a * highlight * direct, 1);
}
