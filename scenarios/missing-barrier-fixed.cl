// A barrier after each round of a tree sum lets the next round read its results.
// Twin: missing-barrier.cl
// gpudbg: --block 256 --arg in=i32[256]:iota --arg total=i32[1]
// gpudbg: --check total=i32[1]:32640
kernel void sum(global const int *in, global int *total) {
  local int partial[256];
  size_t t = get_local_id(0);
  partial[t] = in[t];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t span = 128; span > 0; span /= 2) {
    if (t < span) partial[t] += partial[t + span];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) *total = partial[0];
}
