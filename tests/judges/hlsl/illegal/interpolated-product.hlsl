float4 main(float4 color : COLOR0) : SV_Target {
  float4 squared = color * color;
  return EvaluateAttributeAtSample(squared, 1); // error: not just an input
}
