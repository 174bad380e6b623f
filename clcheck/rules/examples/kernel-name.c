// The finding lists the program's kernels, and the nearest name.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  clCreateKernel(program_from(source, ""), "idel", NULL);
}

void good(void) {
  clCreateKernel(program_from(source, ""), "idle", NULL);
}
