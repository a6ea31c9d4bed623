#version 330 core
#define SCALE 2.0
uniform vec3 tint;
layout(std140) uniform Camera { mat4 view; } camera;
struct Light { vec3 position; };
float decoy(Light light);

// A decoy comment.
vec3 shade(in Light light, float amount) {
  vec3 direction = normalize(light.position);
  return direction * amount;
}

void main() { shade(Light(tint), SCALE); }
