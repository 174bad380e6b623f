// Indices start at 0. The usual cause is a parameter that was removed from the kernel and not from the host's code.
#include "example.h"

static const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  set_buffer(kernel, 1, buffer_of(64));
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  set_buffer(kernel, 0, buffer_of(64));
}
