Texture2D layers[8] : register(t0);
SamplerState linear_filter : register(s8);
cbuffer Settings : register(b9) { uint chosen; };
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Texture2D copy[8] = layers;
  return copy[chosen & 7].Sample(linear_filter, uv) + copy[2].Sample(linear_filter, uv);
}
