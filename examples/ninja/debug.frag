// Shows one of a mesh's properties as a colour.
#version 450

// The normal, the tangent, or the texture's coordinates.
layout(constant_id = 7) const int VIEW = 0;

layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec4 world_tangent;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec4 colour;

void main() {
    if (VIEW == 0) {
        colour = vec4(normalize(world_normal) * 0.5 + 0.5, 1.0);
    } else if (VIEW == 1) {
        colour = vec4(normalize(world_tangent.xyz) * 0.5 + 0.5, 1.0);
    } else {
        colour = vec4(fract(uv), 0.0, 1.0);
    }
}
