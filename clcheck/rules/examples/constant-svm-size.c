// This is `constant-arg-size` for a pointer to the start of an allocation. A pointer into ordinary host memory has
// no known size, and is not checked.
//
// Options: --target nvidia-h200
#include "example.h"

void bad(void) {
  cl_kernel kernel = kernel_from("kernel void look_up(constant int *table) {}");
  clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(context, CL_MEM_READ_ONLY, 196608, 0));
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from("kernel void look_up(global const int *table) {}");
  clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(context, CL_MEM_READ_ONLY, 196608, 0));
  launch(kernel, 16, 0);
}
