// A metallic-roughness material under point lights, with features that can be switched off.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(constant_id = 1) const bool NORMAL_MAP = true;
layout(constant_id = 2) const bool ALPHA_TEST = false;
layout(constant_id = 3) const bool SHADOWS = true;
layout(constant_id = 4) const bool FOG = false;
layout(constant_id = 5) const bool EMISSIVE = false;
layout(constant_id = 6) const int LIGHTS = 1;

layout(set = 0, binding = 1) uniform sampler2DShadow shadow_map;
layout(set = 1, binding = 0) uniform Material {
    vec4 base_colour;
    vec3 emission;
    float alpha_cutoff;
    float metalness;
    float roughness;
    float normal_scale;
} material;
layout(set = 1, binding = 1) uniform sampler2D colour_map;
layout(set = 1, binding = 2) uniform sampler2D surface_map;
layout(set = 1, binding = 3) uniform sampler2D normal_map;
layout(set = 1, binding = 4) uniform sampler2D emission_map;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec4 world_tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec4 tint;
layout(location = 5) in vec4 shadow_position;
layout(location = 6) in float eye_distance;

layout(location = 0) out vec4 colour;

const float PI = 3.14159265;

struct Surface {
    vec3 diffuse;
    vec3 reflectance;
    vec3 normal;
    float roughness;
};

vec3 shading_normal() {
    vec3 normal = normalize(world_normal);
    if (!NORMAL_MAP) {
        return normal;
    }
    vec3 tangent = normalize(world_tangent.xyz - normal * dot(normal, world_tangent.xyz));
    vec3 bitangent = cross(normal, tangent) * world_tangent.w;
    vec3 bump = texture(normal_map, uv).xyz * 2.0 - 1.0;
    bump.xy *= material.normal_scale;
    return normalize(mat3(tangent, bitangent, normal) * bump);
}

Surface surface_of(vec3 base) {
    vec2 texel = texture(surface_map, uv).gb;
    float metalness = material.metalness * texel.y;
    Surface surface;
    surface.diffuse = base * (1.0 - metalness);
    surface.reflectance = mix(vec3(0.04), base, metalness);
    surface.normal = shading_normal();
    surface.roughness = clamp(material.roughness * texel.x, 0.05, 1.0);
    return surface;
}

// How many microfacets face halfway between the eye and the light.
float distribution(float facing, float roughness) {
    float width = roughness * roughness;
    float spread = facing * facing * (width * width - 1.0) + 1.0;
    return width * width / (PI * spread * spread);
}

// How many of them no other one hides.
float visibility(float to_eye, float to_light, float roughness) {
    float width = roughness * roughness;
    return 0.5 / max(mix(2.0 * to_eye * to_light, to_eye + to_light, width), 0.001);
}

vec3 fresnel(vec3 reflectance, float cosine) {
    return reflectance + (1.0 - reflectance) * pow(1.001 - cosine, 5.0);
}

float cosine_of(vec3 a, vec3 b) {
    return clamp(dot(a, b), 0.0, 1.0);
}

vec3 shade(Surface surface, Light light, vec3 to_eye) {
    vec3 offset = light.position.xyz - world_position;
    vec3 to_light = normalize(offset);
    vec3 halfway = normalize(to_light + to_eye);
    float incidence = cosine_of(surface.normal, to_light);

    float highlight = distribution(cosine_of(surface.normal, halfway), surface.roughness)
        * visibility(cosine_of(surface.normal, to_eye), incidence, surface.roughness);
    vec3 reflected = fresnel(surface.reflectance, cosine_of(halfway, to_eye));
    float fade = clamp(1.0 - length(offset) / light.position.w, 0.0, 1.0);
    vec3 response = (1.0 - reflected) * surface.diffuse / PI + reflected * highlight;
    return response * light.colour.rgb * incidence * fade * fade;
}

// How much of the first light arrives, over nine texels of its shadow map.
float exposure() {
    vec3 at = shadow_position.xyz / shadow_position.w;
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
    float sum = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += textureLod(shadow_map, vec3(at.xy + vec2(x, y) * texel, at.z), 0.0);
        }
    }
    return sum / 9.0;
}

void main() {
    vec4 base = material.base_colour * tint * texture(colour_map, uv);
    Surface surface = surface_of(base.rgb);
    vec3 to_eye = normalize(scene.eye.xyz - world_position);

    vec3 lit = scene.ambient.rgb * surface.diffuse;
    for (int i = 0; i < LIGHTS; i++) {
        vec3 light = shade(surface, scene.lights[i], to_eye);
        if (SHADOWS && i == 0) {
            light *= exposure();
        }
        lit += light;
    }
    if (EMISSIVE) {
        lit += material.emission * texture(emission_map, uv).rgb;
    }
    if (FOG) {
        lit = mix(scene.fog.rgb, lit, exp2(-scene.fog.w * eye_distance));
    }
    if (ALPHA_TEST && base.a < material.alpha_cutoff) {
        discard;
    }
    colour = vec4(lit, base.a);
}
