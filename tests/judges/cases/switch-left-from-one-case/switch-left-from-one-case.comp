// Every way to the end of the switch starts in one of its cases, and there are several. SPIRV-Cross
// declares the phis of the merge block inside that case.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint n; uint ops[4]; uint seen[4]; uint total; };
void main() {
    uint value = n;
    for (uint i = 0u; i < (n & 3u) + 1u; i++) {
        switch (ops[i] & 1u) {
        case 0u:
            seen[i] = value;
            continue;
        default:
            if (seen[i] > 1u) {
                total += 5u;
                value = 7u;
                break;
            }
            total *= 3u;
            value += total;
            break;
        }
        seen[i] = value + 1u;
    }
}
