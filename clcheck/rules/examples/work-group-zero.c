// To let the driver choose, pass NULL in place of the array. A 0 in it ends the program with SIGFPE on NVIDIA's
// driver.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  size_t global = 64, local = 0;
  clEnqueueNDRangeKernel(queue, kernel_from(source), 1, NULL, &global, &local, 0, NULL, NULL);
}

void good(void) {
  size_t global = 64;
  clEnqueueNDRangeKernel(queue, kernel_from(source), 1, NULL, &global, NULL, 0, NULL, NULL);
}
