// The limit is on the product of the local sizes. It is 1,024 on NVIDIA and 256 on AMD, whose driver takes up to
// 1,024 from a kernel with a matching `reqd_work_group_size`. The finding offers a size that fits.
//
// Options: --target amd-rdna2-rx6800xt
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  size_t global[2] = {128, 128}, local[2] = {128, 64};
  clEnqueueNDRangeKernel(queue, kernel_from(source), 2, NULL, global, local, 0, NULL, NULL);
}

void good(void) {
  size_t global[2] = {128, 128}, local[2] = {16, 16};
  clEnqueueNDRangeKernel(queue, kernel_from(source), 2, NULL, global, local, 0, NULL, NULL);
}
