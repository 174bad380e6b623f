// The limit is 64 KiB on NVIDIA and gigabytes on AMD. PoCL and recent NVIDIA cards run the kernel all the same;
// older cards refuse it with `CL_INVALID_KERNEL_ARGS`. The finding comes at the set if no device of the program can
// take the buffer, and otherwise at the launch. A sub-buffer counts with its own size.
//
// Options: --target nvidia-h200
#include "example.h"

void bad(void) {
  cl_kernel kernel = kernel_from("kernel void look_up(constant int *table) {}");
  set_buffer(kernel, 0, buffer_of(196608));
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from("kernel void look_up(global const int *table) {}");
  set_buffer(kernel, 0, buffer_of(196608));
  launch(kernel, 16, 0);
}
