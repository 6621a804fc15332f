// Included before every HIP and CUDA file: what nvcc and hipcc make visible without an #include.
// It stays clear of the C++ library, whose headers cost far more to parse than a kernel does.
#pragma once
#pragma clang system_header

#ifndef __HIP__
#error "the HIP and CUDA headers need a file that is compiled as HIP or CUDA"
#endif

#include "hide_macros.h"

#include "language.h"

#include "vector_types.h"

#include "work_items.h"

#include "atomics.h"
#include "c_library.h"
#include "conversions.h"
#include "integers.h"
#include "maths.h"
#include "wave.h"

#include "host_types.h"
#include "textures.h"

#ifdef GPUDBG_CUDA
#include "cuda_api.h"
#include "packed_integers.h"
#else
#include "hip_api.h"
#endif

#include "restore_macros.h"

// Host code often leans on what the vendors' runtime headers happen to include.
#ifdef GPUDBG_STANDARD_HEADERS
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#endif
