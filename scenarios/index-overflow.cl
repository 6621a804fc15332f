// A signed product overflows on its way to an index.
// The compiler may assume that it never does, and drop the very code that was meant to bring it back into range.
// Twin: index-overflow-fixed.cl
// gpudbg: --block 64 --arg table=i32[16]:7 --arg out=i32[64]
// gpudbg: --expect undefined-behavior
kernel void look_up(global const int *table, global int *out) {
  int key = get_global_id(0);
  int hash = key * 1103515245;
  out[key] = table[(hash >> 16) & 15];
}
