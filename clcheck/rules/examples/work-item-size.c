// NVIDIA allows 64 along z, and refuses more with the misleading `CL_INVALID_KERNEL_ARGS`. Apple's CPU device allows
// 1 along y and z. A group that is also too large as a whole is reported as `work-group-size` only.
//
// Options: --target nvidia-h200
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  size_t global[3] = {2, 2, 128}, local[3] = {1, 1, 128};
  clEnqueueNDRangeKernel(queue, kernel_from(source), 3, NULL, global, local, 0, NULL, NULL);
}

void good(void) {
  size_t global[3] = {2, 2, 128}, local[3] = {2, 1, 64};
  clEnqueueNDRangeKernel(queue, kernel_from(source), 3, NULL, global, local, 0, NULL, NULL);
}
