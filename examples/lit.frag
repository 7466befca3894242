// A textured material with one light. It has no normal map, so it never reads the tangent.
#version 450

layout(constant_id = 0) const bool SPECULAR = true;
layout(constant_id = 1) const float SHININESS = 32.0;

layout(set = 0, binding = 1) uniform Light {
    vec3 direction;
    vec3 colour;
    vec3 fog_colour;
} light;
layout(set = 0, binding = 2) uniform sampler2D albedo;
layout(set = 0, binding = 3) uniform sampler2D detail;

layout(location = 0) in vec3 world_normal;
layout(location = 2) in vec3 to_eye;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 detail_uv;
layout(location = 5) in vec4 tint;
layout(location = 6) in float fog;

layout(location = 0) out vec4 colour;

float highlight(vec3 normal, vec3 to_light) {
    vec3 halfway = normalize(to_light + normalize(to_eye));
    return pow(max(dot(normal, halfway), 0.001), SHININESS);
}

void main() {
    vec4 surface = tint * texture(albedo, uv) * texture(detail, detail_uv).r;
    vec3 normal = normalize(world_normal);
    vec3 to_light = -light.direction;
    vec3 lit = surface.rgb * (0.1 + max(dot(normal, to_light), 0.0));
    if (SPECULAR) {
        lit += highlight(normal, to_light);
    }
    colour = vec4(mix(light.fog_colour, lit * light.colour, fog), surface.a);
}
