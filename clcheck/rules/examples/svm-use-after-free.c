// The rule covers arguments, fills, maps and migrations. An allocation that is freed between the set and the launch
// is `arg-released`. The host's own reads and writes are not seen.
//
// A copy may take host memory, which can have the address of a freed allocation. So a copy draws only a warning, and
// only if neither of its ends is in a living allocation. A device with fine-grained system SVM
// takes host memory everywhere, so there only the start of a freed allocation counts, as a warning.
#include "example.h"

static const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  int *out = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  clSVMFree(context, out);
  clSetKernelArgSVMPointer(kernel, 0, out);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  int *out = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  clSetKernelArgSVMPointer(kernel, 0, out);
  clSVMFree(context, out);
}
