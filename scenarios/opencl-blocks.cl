// An OpenCL block lives in global memory if it captures nothing, and in private memory otherwise.
// Both kinds are called through a generic pointer. `gpudbg inspect opencl-blocks.cl` shows where each one is.
//
// clang misses two mistakes with blocks (LLVM review D64083), and gpudbg reports both at their line. Add
// -DRETURN_SPACE for an address space on a return type, which clang accepts, or -DCAST_SPACE for a cast of a block to
// another address space, which crashes it.
// gpudbg: --block 8 --arg out=i32[8] --check out=i32[8]:100,103,106,109,112,115,118,121
typedef int (^producer)(void);

#ifdef RETURN_SPACE
global int (^const base)(void) = ^{ return 100; };
#else
producer base = ^{ return 100; };
#endif

kernel void apply(global int *out) {
  int id = get_global_id(0);
  int (^times_id)(int) = ^(int factor) { return factor * id; };
#ifdef CAST_SPACE
  out[id] = ((local producer)base)() + times_id(3);
#else
  out[id] = base() + times_id(3);
#endif
}
