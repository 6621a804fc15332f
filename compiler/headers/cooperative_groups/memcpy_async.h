#include <gpudbg/prelude.h>
#include <gpudbg/cooperative_groups.h>
