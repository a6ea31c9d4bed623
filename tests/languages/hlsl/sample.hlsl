#include "decoy.hlsli"
Texture2D<float4> albedo : register(t0);
cbuffer Camera : register(b0) { float4x4 view; };
struct Pixel { float4 position : SV_POSITION; };

// A decoy comment.
float4 shade(Pixel pixel) : SV_Target {
  float4 colour = albedo.Sample(linearSampler, pixel.position.xy);
  return saturate(colour);
}

[numthreads(8, 8, 1)]
void blur(uint3 id : SV_DispatchThreadID) { shade(id); }
