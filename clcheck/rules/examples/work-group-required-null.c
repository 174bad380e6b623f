// OpenCL 1.x makes this an error, and later versions take the required size. NVIDIA's driver and PoCL 3.1 refuse it;
// AMD's and Intel's run it. The required size is still held against every limit.
#include "example.h"

static const char *source = "kernel __attribute__((reqd_work_group_size(16, 1, 1))) void tile(void) {}";

void bad(void) {
  size_t global = 64;
  clEnqueueNDRangeKernel(queue, kernel_from(source), 1, NULL, &global, NULL, 0, NULL, NULL);
}

void good(void) {
  size_t global = 64, local = 16;
  clEnqueueNDRangeKernel(queue, kernel_from(source), 1, NULL, &global, &local, 0, NULL, NULL);
}
