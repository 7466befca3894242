struct Varyings { [[vk::location(0)]] float glow : GLOW; float size : PSIZE; };
float4 main(Varyings v) : SV_Target { return v.glow; }
