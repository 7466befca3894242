RWTexture2D<uint> counts : register(u0);
void count(RWTexture2D<uint> image, uint2 at) { InterlockedAdd(image[at], 1); }
float4 main(float2 uv : TEXCOORD0) : SV_Target {
  RWTexture2D<uint> copy = counts;
  count(copy, uint2(uv * 4));
  return 0;
}
