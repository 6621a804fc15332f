#include <gpudbg/prelude.h>
#include <gpudbg/bf16.h>

typedef __hip_bfloat16 hip_bfloat16;
