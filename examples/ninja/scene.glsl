// What the vertex shader and the fragment shaders have in common.

struct Light {
    // The fourth component is the range.
    vec4 position;
    vec4 colour;
};

layout(set = 0, binding = 0) uniform Scene {
    mat4 view_projection;
    mat4 to_shadow_map;
    vec4 eye;
    vec4 ambient;
    // The fourth component is the density.
    vec4 fog;
    Light lights[4];
} scene;

layout(push_constant) uniform Draw {
    mat4 model;
    vec4 tint;
} draw;
