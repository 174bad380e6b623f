// Each size plus its offset has to fit the device's `size_t`. AMD's driver refuses a size over 4,294,967,295.
// NVIDIA's takes one over 2,147,483,647, and then gives wrong results. An empty launch is legal from OpenCL 2.1.
//
// Options: --target apple-m4-pro
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  size_t count = 0;
  launch(kernel_from(source), count, 0);
}

void good(void) {
  size_t count = 0;
  if (count) launch(kernel_from(source), count, 0);
}
