Texture2D day : register(t0);
Texture2D night : register(t1);
SamplerState linear_filter : register(s2);
static Texture2D current;
float4 look(float2 uv) { return current.SampleLevel(linear_filter, uv, 0); }
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  float4 sum = 0;
  for (int i = 0; i < 2; i++) {
    if (i == 0) current = day; else current = night;
    sum = sum * 0.5 + sin(look(uv + sum.xy)) * cos(sum.wzyx);
  }
  return sum;
}
