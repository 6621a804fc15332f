#pragma once
#pragma clang system_header

#include "hide_macros.h"

#include "narrow_float.h"

#define __N __hip_bfloat16
#define __N2 __hip_bfloat162
#define __N_RAW __hip_bfloat16_raw
#define __N2_RAW __hip_bfloat162_raw
#define __N_NAME(before, after) before##bfloat16##after
#define __N_SPREAD __bfloat162bfloat162
#define __N_STORAGE __gpudbg::bfloat_bits
namespace __gpudbg { typedef unsigned short bfloat_bits; }
#include "narrow_float.inc"

#include "restore_macros.h"
