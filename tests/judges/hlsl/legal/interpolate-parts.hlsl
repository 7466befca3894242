struct Varyings { float4 color : COLOR0; float2 uv[2] : TEXCOORD0; };
float2 at_centroid(float2 copy) { return EvaluateAttributeAtCentroid(copy); }
float4 main(Varyings v) : SV_Target {
  return float4(at_centroid(v.uv[1]) + at_centroid(v.color.zx), EvaluateAttributeAtSample(v.color.y, 2), 1);
}
