// The size is that of the kernel's type for a value, and that of the handle for a buffer, an image or a sampler. A
// vector of 3 has the size of 4; PoCL takes 12 bytes for a `float3`, and other drivers do not. Sizes of structs and
// typedefs come from the kernel's source.
#include "example.h"

static const char *source = "kernel void scale(float factor) {}";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  double factor = 0.5;
  clSetKernelArg(kernel, 0, sizeof factor, &factor);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  cl_float factor = 0.5;
  clSetKernelArg(kernel, 0, sizeof factor, &factor);
}
