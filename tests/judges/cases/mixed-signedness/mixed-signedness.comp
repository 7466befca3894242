// Each operand must have the signedness that its instruction expects, though the cast is a no-op:
// naga takes an operation's signedness from its operands.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { int a; uint b; uint u[6]; int s[5]; float f[2]; };
void main() {
    int negative = -a - 9;
    uint huge = ~b;
    u[0] = (uint(negative) << 1) & 2u;
    u[1] = uint(negative) >> 3;
    u[2] = uint(negative) / 5u;
    u[3] = uint(negative) % 7u;
    u[4] = min(uint(negative), b);
    u[5] = uint(uint(negative) < b) + 2u * uint(int(huge) < a);
    s[0] = int(huge) >> 3;
    s[1] = int(huge) / 5;
    s[2] = max(int(huge), a);
    s[3] = abs(int(huge));
    s[4] = bitfieldExtract(int(huge), 24, 8);
    f[0] = float(uint(negative));
    f[1] = float(int(huge));
}
