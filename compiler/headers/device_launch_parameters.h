#include <gpudbg/prelude.h>
