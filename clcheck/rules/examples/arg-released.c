// A kernel does not retain its arguments. C++ and Python wrappers often release a temporary buffer between the set
// and the launch. Releasing it after the launch is legal, and so is setting the argument again before the next one.
#include "example.h"

static const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem out = buffer_of(64);
  set_buffer(kernel, 0, out);
  clReleaseMemObject(out);
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem out = buffer_of(64);
  set_buffer(kernel, 0, out);
  launch(kernel, 16, 0);
  clReleaseMemObject(out);
}
