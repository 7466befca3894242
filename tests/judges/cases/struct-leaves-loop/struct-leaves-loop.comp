// A struct that is built in a loop and used after it. SPIRV-Cross declares it before the loop, and
// assigns it with `s = { a, b };`, which is not HLSL.
#version 450
layout(local_size_x = 1) in;
struct Pair { uint count; uint sum; };
layout(binding = 0) buffer B { uint n; uint w[4]; uint total; };
void main() {
    Pair near = Pair(n, 1u), far = Pair(5u, 2u);
    uint i = 0u;
    do {
        Pair old = near;
        near.count = w[i];
        far = old;
    } while (++i < (n & 3u));
    total = far.count + near.sum;
}
