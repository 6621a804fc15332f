// A tree sum without a barrier in its loop reads sums that another wave has not made yet.
// Each round reads what the round before wrote. Within one wave lockstep hides that; between waves nothing does.
// `gpudbg explore missing-barrier.cl` shows the totals that can come out.
// Twin: missing-barrier-fixed.cl
// gpudbg: --block 256 --arg in=i32[256]:iota --arg total=i32[1]
// gpudbg: --expect data-race
kernel void sum(global const int *in, global int *total) {
  local int partial[256];
  size_t t = get_local_id(0);
  partial[t] = in[t];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t span = 128; span > 0; span /= 2) {
    if (t < span) partial[t] += partial[t + span];
  }
  if (t == 0) *total = partial[0];
}
