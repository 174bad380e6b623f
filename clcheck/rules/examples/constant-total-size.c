// The specification limits each buffer, and not their sum, so this is a warning. Some drivers put all of a kernel's
// constant data in one bank of that size. The finding lists the items, and the fewest to move to `__global const`.
//
// Options: --target nvidia-h200
#include "example.h"

void bad(void) {
  cl_kernel kernel = kernel_from("kernel void mix_in(constant int *weights, constant int *offsets) {}");
  set_buffer(kernel, 0, buffer_of(49152));
  set_buffer(kernel, 1, buffer_of(32768));
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from("kernel void mix_in(global const int *weights, constant int *offsets) {}");
  set_buffer(kernel, 0, buffer_of(49152));
  set_buffer(kernel, 1, buffer_of(32768));
  launch(kernel, 16, 0);
}
