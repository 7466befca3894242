// Linking must leave one variable at each location: HLSL, ESSL and WGSL have no Component.
#version 450
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 data;
void main() { data = p; gl_Position = p; }
