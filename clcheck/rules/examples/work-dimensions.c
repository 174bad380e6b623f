// `work_dim` is the length of the size arrays, and not a number of work-items.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  size_t global = 64;
  clEnqueueNDRangeKernel(queue, kernel_from(source), 0, NULL, &global, NULL, 0, NULL, NULL);
}

void good(void) {
  size_t global = 64;
  clEnqueueNDRangeKernel(queue, kernel_from(source), 1, NULL, &global, NULL, 0, NULL, NULL);
}
