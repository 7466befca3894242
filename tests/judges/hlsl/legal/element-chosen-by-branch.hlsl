Texture2D layers[2] : register(t0);
SamplerState linear_filter : register(s2);
cbuffer Settings : register(b3) { uint night; };
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Texture2D chosen = layers[0];
  if (night > 1) chosen = layers[1];
  return chosen.Sample(linear_filter, uv);
}
