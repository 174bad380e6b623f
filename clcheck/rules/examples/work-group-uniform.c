// A smaller last group needs both a device that supports it and a program that allows it. A source allows it only
// with `-cl-std=CL2.0` or later, even on an OpenCL 3.0 device, and without `-cl-uniform-work-group-size`.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  size_t count = 1000, local = 64;
  launch(kernel_from(source), count, local);
}

void good(void) {
  size_t count = 1000, local = 64;
  launch(kernel_from(source), (count + local - 1) / local * local, local);
}
