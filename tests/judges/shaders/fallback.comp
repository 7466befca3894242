// Each constant turns on code that needs a device feature.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 4) in;
layout(constant_id = 0) const bool WIDE = true;
layout(constant_id = 1) const bool WAVE = true;
layout(constant_id = 2) const bool ATOMIC = true;
layout(constant_id = 3) const bool IMAGE = true;
layout(binding = 0) buffer Data { float x; int index; };
layout(binding = 1) buffer Narrow { float16_t half_x; };
layout(binding = 2, r32ui) uniform uimageCubeArray counts;

void main() {
    if (WIDE) {
        x = float(double(x) * double(x)) + float(half_x * half_x);
        index = int(int64_t(index) * index >> 20);
    }
    if (WAVE) x = subgroupAdd(x) + subgroupQuadSwapDiagonal(x);
    if (ATOMIC) atomicAdd(x, 1.0);
    if (IMAGE) imageAtomicAdd(counts, ivec3(index), 1u);
    x += 1.0;
}
