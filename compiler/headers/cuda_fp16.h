#include <gpudbg/prelude.h>
#include <gpudbg/fp16.h>
