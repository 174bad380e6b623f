// There is at most one flag for the kernels' access and one for the host's, and `CL_MEM_USE_HOST_PTR` excludes the
// other two host pointer flags. Vendors have flags of their own, so an unknown bit is reported only if the driver
// refuses it.
#include "example.h"

void bad(void) {
  clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64, NULL, NULL);
}

void good(void) {
  clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
}
