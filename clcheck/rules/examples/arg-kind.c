// A `__local` argument takes a size and NULL. A value, a buffer, an image or a sampler takes the address of a
// variable, and an SVM pointer goes through `clSetKernelArgSVMPointer`. NULL is a legal buffer for a `__global` or
// `__constant` pointer.
#include "example.h"

static const char *source = "kernel void reduce(local float *scratch) {}";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem scratch = buffer_of(1024);
  clSetKernelArg(kernel, 0, sizeof scratch, &scratch);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  clSetKernelArg(kernel, 0, 1024, NULL);
}
