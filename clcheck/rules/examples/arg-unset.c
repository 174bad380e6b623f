// Each kernel object has its own arguments, even where two are made from one function. The driver's
// `CL_INVALID_KERNEL_ARGS` does not say which one is missing. An argument whose setter was reported is not reported
// again.
#include "example.h"

static const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  set_buffer(kernel, 0, buffer_of(64));
  launch(kernel, 16, 0);
}
