Texture2D layers[2] : register(t0);
SamplerState linear_filter : register(s2);
cbuffer Settings : register(b3) { uint night; };
Texture2D choose() {
  if (night > 1) return layers[1];
  return layers[0];
}
float4 main(float2 uv : TEXCOORD0) : SV_Target { return choose().Sample(linear_filter, uv); }
