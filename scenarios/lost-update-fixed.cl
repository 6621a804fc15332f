// An atomic addition cannot be split by another workgroup.
// Twin: lost-update.cl
// gpudbg: --grid 2 --block 64 --arg count=i32[1]
// gpudbg: --check count=i32[1]:2
kernel void count_groups(global int *count) {
  if (get_local_id(0) == 0) atomic_inc(count);
}
