// A mesh, with or without a skeleton. It hands on all that any material may need.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(constant_id = 0) const bool SKINNED = false;

layout(set = 2, binding = 0) uniform Skeleton {
    mat4 bones[64];
} skeleton;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 texture_position;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec4 world_tangent;
layout(location = 3) out vec2 uv;
layout(location = 4) out vec4 tint;
layout(location = 5) out vec4 shadow_position;
layout(location = 6) out float eye_distance;

// The depth pass must give the same depths as the others.
invariant gl_Position;

mat4 pose() {
    mat4 sum = mat4(0.0);
    for (int i = 0; i < 4; i++) {
        sum += weights[i] * skeleton.bones[joints[i] & 63u];
    }
    return sum;
}

void main() {
    mat4 to_world = draw.model;
    if (SKINNED) {
        to_world = to_world * pose();
    }
    vec4 world = to_world * vec4(position, 1.0);
    mat3 rotation = mat3(to_world);

    world_position = world.xyz;
    world_normal = rotation * normal;
    world_tangent = vec4(rotation * tangent.xyz, tangent.w);
    uv = texture_position;
    tint = draw.tint;
    shadow_position = scene.to_shadow_map * world;
    eye_distance = distance(world.xyz, scene.eye.xyz);
    gl_Position = scene.view_projection * world;
}
