// Drivers refuse this with `CL_OUT_OF_RESOURCES`, and PoCL aborts. Near the limit the driver's own figure decides,
// since it pads the arguments. NVIDIA's driver keeps a byte for itself, so an argument of exactly the limit fails
// there.
//
// Options: --target nvidia-h200
#include "example.h"

static const char *source = "kernel void reduce(local float *tile) { tile[get_local_id(0)] = 0; }";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  clSetKernelArg(kernel, 0, 1024 * 1024 * sizeof(cl_float), NULL);
  launch(kernel, 64, 64);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  clSetKernelArg(kernel, 0, 64 * 64 * sizeof(cl_float), NULL);
  launch(kernel, 64, 64);
}
