// Each argument names one mistake to make. A comment gives the finding that must name its line.
#include <hip/hip_runtime.h>
#include <unistd.h>

__shared__ int staging[4];
__device__ int table[4];

__global__ void fill(int *out) { out[threadIdx.x] = threadIdx.x; }
__global__ void increment(int *data) { data[threadIdx.x]++; } // uninitialised: uninitialized-read
__global__ void spin(volatile int *flag) { while (!*flag) {} } // hang: deadlock
__global__ void fail() { assert(threadIdx.x != 1); } // assert: assertion

int main(int argc, char **argv) {
  int host[8] = {}, *device, *other, *managed, *heap = (int *)malloc(12);
  hipStream_t stream;
  hipStreamCreate(&stream);
  hipMallocManaged(&managed, 16);
  hipMalloc(&other, 16);
  for (int a = 1; a < argc; a++) {
    auto is = [&](const char *name) { return strcmp(argv[a], name) == 0; };
    hipMalloc(&device, 16);
    if (is("long-copy")) hipMemcpy(device, host, 32, hipMemcpyHostToDevice); // long-copy: out-of-bounds
    if (is("long-host-copy")) hipMemcpy(heap, device, 16, hipMemcpyDeviceToHost); // long-host-copy: out-of-bounds
    if (is("long-fill")) hipMemset(device + 1, 0, 16); // long-fill: out-of-bounds
    if (is("null")) hipMemcpy(nullptr, device, 4, hipMemcpyDeviceToHost); // null: out-of-bounds
    if (is("long-symbol")) hipMemcpyToSymbol(table, host, 16, 4); // long-symbol: out-of-bounds
    if (is("shared-symbol")) hipMemcpyToSymbol(staging, host, 16); // shared-symbol: api-misuse
    if (is("host-pointer")) fill<<<1, 4>>>(host); // host-pointer: out-of-bounds
    if (is("big-block")) fill<<<1, 2048>>>(device); // big-block: api-misuse
    if (is("big-lds")) fill<<<1, 4, 70000>>>(device); // big-lds: api-misuse
    if (is("swapped")) hipMemcpy(host, device, 16, hipMemcpyHostToDevice); // swapped: api-misuse
    if (is("host-free")) hipFree(heap); // host-free: api-misuse
    if (is("dead-stream")) hipStreamDestroy(stream), fill<<<1, 4, 0, stream>>>(device); // dead-stream: api-misuse
    if (is("uninitialised")) hipMemcpy(other, device, 16, hipMemcpyDeviceToDevice), increment<<<1, 4>>>(other);
    if (is("overrun")) fill<<<1, 6>>>(device);
    if (is("fine")) fill<<<1, 4>>>(device);
    if (is("assert")) fail<<<1, 2>>>(), hipDeviceSynchronize();
    if (is("hang")) spin<<<1, 1>>>(managed);
    if (is("dereference")) host[0] = *device; // dereference: address-space
    hipFree(device);
    if (is("double-free")) hipFree(device); // double-free: api-misuse
    if (is("late-copy")) hipMemcpy(host, device, 16, hipMemcpyDeviceToHost); // late-copy: out-of-bounds
    if (is("late-launch")) fill<<<1, 4>>>(device); // late-launch: out-of-bounds
    if (is("crash")) *(volatile int *)nullptr = 1; // crash
    if (is("echo")) return write(1, host, read(0, host, sizeof host));
    printf("%s %s\n", argv[a], hipGetErrorName(hipGetLastError()));
  }
}
