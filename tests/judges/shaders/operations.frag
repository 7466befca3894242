// The frame for each line of operations.txt.
#version 450
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_samplerless_texture_functions : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_vote : enable
layout(binding = 0) uniform Data { vec4 f, g, h; ivec4 i, j; uvec4 u, v; mat4 m; vec4 rows[4]; };
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 o;
layout(location = 1) out ivec4 oi;
layout(location = 2) out uvec4 ou;
DECLARATIONS
void main() {
    o = vec4(0.5);
    oi = ivec4(1);
    ou = uvec4(2u);
    STATEMENTS
}
