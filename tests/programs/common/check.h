// Shared by the programs here, as sample collections share a helper folder.
#pragma once
#include <stdio.h>
#include <stdlib.h>

#ifdef __CUDACC__
#define ERROR_STRING cudaGetErrorString
#else
#define ERROR_STRING hipGetErrorString
#endif

#define CHECK(call)                                                                                                    \
  do {                                                                                                                 \
    if (auto status = (call)) {                                                                                        \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, ERROR_STRING(status));                                        \
      exit(EXIT_FAILURE);                                                                                              \
    }                                                                                                                  \
  } while (0)

#define EXPECT(condition)                                                                                              \
  do {                                                                                                                 \
    if (!(condition)) {                                                                                                \
      printf("FAILED at line %d: %s\n", __LINE__, #condition);                                                         \
      exit(EXIT_FAILURE);                                                                                              \
    }                                                                                                                  \
  } while (0)
