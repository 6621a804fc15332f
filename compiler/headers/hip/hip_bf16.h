#include <gpudbg/prelude.h>
#include <gpudbg/bf16.h>
