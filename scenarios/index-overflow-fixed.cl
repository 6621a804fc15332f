// Unsigned arithmetic is defined to wrap.
// Twin: index-overflow.cl
// gpudbg: --block 64 --arg table=i32[16]:7 --arg out=i32[64]
// gpudbg: --check out=i32[64]:7
kernel void look_up(global const int *table, global int *out) {
  int key = get_global_id(0);
  uint hash = key * 1103515245u;
  out[key] = table[(hash >> 16) & 15];
}
