#include <gpudbg/prelude.h>
#include <gpudbg/hip_api.h>
