Texture2D day : register(t0);
Texture2D night : register(t1);
SamplerState linear_filter : register(s2);
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Texture2D chosen = day;
  if (uv.x > 0) chosen = night;
  return chosen.Sample(linear_filter, uv); // error: choose between images
}
