// The limit is 1,024 bytes on AMD and 4,352 or more on NVIDIA. A buffer or a `__local` argument counts as one
// pointer. This is a warning, since many drivers take more than they report.
//
// Options: --target opencl-minimum
#include "example.h"

void bad(void) {
  cl_kernel kernel = kernel_from("typedef struct { float taps[512]; } Filter;"
                                 "kernel void apply(Filter filter) {}");
  cl_float filter[512] = {0};
  clSetKernelArg(kernel, 0, sizeof filter, &filter);
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from("typedef struct { float taps[512]; } Filter;"
                                 "kernel void apply(constant Filter *filter) {}");
  cl_mem filter = buffer_of(512 * sizeof(cl_float));
  clSetKernelArg(kernel, 0, sizeof filter, &filter);
  launch(kernel, 16, 0);
}
