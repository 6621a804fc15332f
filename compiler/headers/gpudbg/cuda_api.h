// The runtime API under CUDA's names.
#pragma once
#pragma clang system_header

#include "hide_macros.h"

#define __GPU(name) cuda##name
#define __GPU_PICK(hip, cuda) cuda
#define __GPU_PREFIX "cuda"
#include "api/all.h"

#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
#define CUDART_CB
#define CUDARTAPI
#define cudaStreamDefault 0
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamLegacy ((cudaStream_t)1)

// Helper headers look for the vendor's include guards to decide what they may use.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__

#include "restore_macros.h"
