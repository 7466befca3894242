Texture2D day : register(t0);
Texture2D night : register(t1);
SamplerState linear_filter : register(s2);
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  Texture2D both[2];
  both[0] = day; both[1] = night; // error: chosen at run time
  return both[uint(uv.x) & 1].Sample(linear_filter, uv);
}
