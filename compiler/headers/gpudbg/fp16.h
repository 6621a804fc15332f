#pragma once
#pragma clang system_header

#include "hide_macros.h"

#include "narrow_float.h"

#define __N __half
#define __N2 __half2
#define __N_RAW __half_raw
#define __N2_RAW __half2_raw
#define __N_NAME(before, after) before##half##after
#define __N_SPREAD __half2half2
#define __N_STORAGE _Float16
#include "narrow_float.inc"

typedef __half half;
typedef __half2 half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;

#include "restore_macros.h"
