// Blurs a row of numbers, through shared memory.
#version 450

layout(local_size_x = 64) in;
layout(constant_id = 0) const int RADIUS = 2;

layout(set = 0, binding = 0) readonly buffer Source {
    float source[];
};
layout(set = 0, binding = 1) writeonly buffer Blurred {
    float blurred[];
};

shared float row[64];

float weight(int distance) {
    return float(RADIUS + 1 - abs(distance));
}

void main() {
    int here = int(gl_LocalInvocationID.x);
    row[here] = source[gl_GlobalInvocationID.x];
    barrier();

    float sum = 0.0;
    float total = 0.0;
    for (int distance = -RADIUS; distance <= RADIUS; distance++) {
        sum += weight(distance) * row[clamp(here + distance, 0, 63)];
        total += weight(distance);
    }
    blurred[gl_GlobalInvocationID.x] = sum / total;
}
