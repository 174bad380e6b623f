// The specification does not say how much of an allocation counts for an interior pointer. The bytes up to its end
// are only an upper bound on what the kernel reads, so this is a warning.
//
// Options: --target nvidia-h200
#include "example.h"

static const char *source = "kernel void look_up(constant int *table) {}";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  char *pool = clSVMAlloc(context, CL_MEM_READ_ONLY, 1 << 20, 0);
  clSetKernelArgSVMPointer(kernel, 0, pool + 4096);
  launch(kernel, 16, 0);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(context, CL_MEM_READ_ONLY, 4096, 0));
  launch(kernel, 16, 0);
}
