// Sides that the launch leaves out count as 1, and `clEnqueueTask` is a group of 1.
#include "example.h"

static const char *source = "kernel __attribute__((reqd_work_group_size(16, 1, 1))) void tile(void) {}";

void bad(void) {
  launch(kernel_from(source), 64, 32);
}

void good(void) {
  launch(kernel_from(source), 64, 16);
}
