// Forces between bodies, by one __host__ __device__ function on both sides: vector operators, <cmath> and constants.
#include "check.h"
#include <cmath>
#include <hip/hip_runtime.h>
#include <iostream>
#include <vector>
using namespace std;

struct Settings { float softening; int bodies; };
__constant__ Settings settings;

__host__ __device__ float3 forceOn(float4 body, const float4 *bodies, Settings with) {
  float3 force(0);
  for (int i = 0; i < with.bodies; i++) {
    float4 d = bodies[i] - body;
    float squared = max(pow(d.x, 2) + d.y * d.y + d.z * d.z, with.softening);
    force += make_float3(d.x, d.y, d.z) * (bodies[i].w * std::exp(-abs(d.z)) / (squared * std::sqrt(squared)));
  }
  return -force / 2;
}

__global__ void forces(const float4 *bodies, float3 *out) { out[threadIdx.x] = forceOn(bodies[threadIdx.x], bodies, settings); }

int main() {
  Settings chosen = {0.01f, 48};
  vector<float4> bodies;
  for (int i = 0; i < chosen.bodies; i++) bodies.push_back({sin(i), cos(3 * i), i * 0.05, 1 + i % 3});
  vector<float3> result(bodies.size());
  float4 *in;
  float3 *out;
  CHECK(hipMalloc(&in, bodies.size() * sizeof *in));
  CHECK(hipMalloc(&out, bodies.size() * sizeof *out));
  CHECK(hipMemcpyToSymbol(settings, &chosen, sizeof chosen));
  CHECK(hipMemcpy(in, bodies.data(), bodies.size() * sizeof *in, hipMemcpyHostToDevice));
  forces<<<1, bodies.size(), 0, hipStreamDefault>>>(in, out);
  CHECK(hipMemcpy(result.data(), out, bodies.size() * sizeof *out, hipMemcpyDeviceToHost));
  for (size_t i = 0; i < bodies.size(); i++) {
    float3 error = result[i] - forceOn(bodies[i], bodies.data(), chosen);
    EXPECT(fabs(error.x) + fabs(error.y) + fabs(error.z) < 1e-3);
  }
  cout << "PASSED" << endl;
}
