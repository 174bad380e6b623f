// The finding lists the program's kernels, and the nearest name. A name such as `_source`, which a Python binding
// tries for its own attributes, is only a note.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  clCreateKernel(program_from(source, ""), "idel", NULL);
}

void good(void) {
  clCreateKernel(program_from(source, ""), "idle", NULL);
}
