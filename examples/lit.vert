// A vertex shader that serves several materials, so it writes more than any one of them reads.
#version 450

layout(set = 0, binding = 0) uniform Camera {
    mat4 view_projection;
    vec3 eye;
    float fog_density;
} camera;

layout(push_constant) uniform Object {
    mat4 model;
} object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 texcoord;

layout(location = 0) out vec3 world_normal;
layout(location = 1) out vec4 world_tangent;
layout(location = 2) out vec3 to_eye;
layout(location = 3) out vec2 uv;
layout(location = 4) out vec2 detail_uv;
layout(location = 5) out vec4 tint;
layout(location = 6) out float fog;

vec3 rotate(vec3 direction) {
    return normalize(mat3(object.model) * direction);
}

void main() {
    vec4 world = object.model * vec4(position, 1.0);
    gl_Position = camera.view_projection * world;
    world_normal = rotate(normal);
    world_tangent = vec4(rotate(tangent.xyz), tangent.w);
    to_eye = camera.eye - world.xyz;
    uv = texcoord;
    detail_uv = texcoord;
    tint = vec4(1.0);
    fog = exp2(-abs(camera.fog_density) * length(to_eye));
}
