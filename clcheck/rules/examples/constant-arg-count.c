// Most devices allow 8 or 9, and many run a kernel with more. Only arguments are counted; the specification lets a
// driver count each `__constant` variable as one more.
//
// Options: --target opencl-minimum
#include "example.h"

void bad(void) {
  cl_kernel kernel = kernel_from(
      "kernel void score(constant int *a, constant int *b, constant int *c, constant int *d, constant int *e,"
      "                  constant int *f, constant int *g, constant int *h, constant int *i) {}");
  for (cl_uint index = 0; index < 9; index++) set_buffer(kernel, index, buffer_of(64));
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from(
      "kernel void score(constant int *a, constant int *b, constant int *c, constant int *d, constant int *e,"
      "                  constant int *f, constant int *g, constant int *h, global const int *i) {}");
  for (cl_uint index = 0; index < 9; index++) set_buffer(kernel, index, buffer_of(64));
  launch(kernel, 16, 0);
}
