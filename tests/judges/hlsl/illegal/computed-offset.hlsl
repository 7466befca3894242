Texture2D image : register(t0);
SamplerState linear_filter : register(s1);
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  return image.Sample(linear_filter, uv, int2(uv)); // error: texel offset that is not a constant
}
