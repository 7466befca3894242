// Non-uniform indices and relaxed arithmetic, through calls, locals and a loop.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D textures[8];
layout(binding = 1) buffer Counter { uint hits; } counters[8];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int index;
layout(location = 0) out vec4 result;

vec4 fetch(int which) {
    atomicAdd(counters[nonuniformEXT(which)].hits, 1);
    return texture(textures[nonuniformEXT(which)], uv);
}

mediump vec4 tone_map(mediump vec4 colour) {
    return colour / (colour + 1.0);
}

void main() {
    vec4 sum = vec4(0.0);
    for (int layer = 0; layer < 2; layer++) {
        sum += fetch(index + layer);
    }
    result = tone_map(sum);
}
