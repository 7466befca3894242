Texture2D image : register(t0);
SamplerState linear_filter : register(s1);
cbuffer Settings : register(b2) { int passes; };
static const int2 corners[2] = { int2(-2, 1), int2(3, -1) };
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  float4 sum = 0;
  for (int repeat = 0; repeat < passes; repeat++)
    for (int y = -1; y <= 1; y++)
      for (int k = 0; k < 2; k++)
        sum += image.SampleLevel(linear_filter, uv + sum.xy, 0, corners[k] + int2(0, y));
  return sum;
}
