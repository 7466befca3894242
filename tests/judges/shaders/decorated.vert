// An invariant position and precise arithmetic, both behind a call.
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in int material;
layout(location = 0) out vec2 uv;
layout(location = 1) flat out int index;
invariant gl_Position;

float cross2(vec4 p) {
    precise float area = p.x * p.y - p.z * p.w;
    return area;
}

void main() {
    gl_Position = vec4(position.xyz, cross2(position));
    uv = position.xy;
    index = material;
}
