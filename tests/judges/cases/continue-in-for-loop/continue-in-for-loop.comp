// A `continue` needs a block of its own. Where a conditional branch names the continue block itself,
// SPIRV-Cross leaves the `continue` out, and the rest of the round runs.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint n; uint w[4]; uint total; };
void main() {
    uint sum = 0u;
    for (uint i = 0u; i < (n & 3u) + 1u; i++) {
        if (w[i] < 2u) continue;
        sum += w[i] * w[3u - i] + 1u;
    }
    total = sum;
}
