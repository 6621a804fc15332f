// The primitive asynchronous copies. Each is done at once, so a missing wait goes unnoticed.
#pragma once
#pragma clang system_header

#include <gpudbg/prelude.h>

__GPUDBG_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  __builtin_memcpy(to, from, bytes - zeros);
  __builtin_memset((char *)to + bytes - zeros, 0, zeros);
}
__GPUDBG_DEVICE void __pipeline_commit() {}
__GPUDBG_DEVICE void __pipeline_wait_prior(size_t) {}
