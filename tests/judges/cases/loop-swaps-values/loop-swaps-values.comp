// Phis that read each other, in a cycle and in a chain. A translator that assigns them one after
// another must still see the old values.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint n; uint first[3]; uint last[5]; };
void main() {
    uint a = first[0], b = first[1] + 16u, c = first[2] + 32u;
    uint previous = 0u, current = 1u;
    for (uint i = 0u; i < (n & 7u) + 1u; i++) {
        uint old = a;
        a = b;
        b = c;
        c = old;
        uint next = previous + current;
        previous = current;
        current = next;
    }
    last = uint[](a, b, c, previous, current);
}
