// Two HLSL semantics, which reflection can read from the SPIR-V.
float4 main(float2 uv : TEXCOORD0) : SV_Target {
    return float4(uv, 0.0, 1.0);
}
