#include <gpudbg/prelude.h>
#include <gpudbg/cuda_api.h>
