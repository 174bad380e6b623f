// `CL_MEM_USE_HOST_PTR` and `CL_MEM_COPY_HOST_PTR` need a pointer, and a pointer needs one of them.
#include "example.h"

void bad(void) {
  int data[16] = {1, 2, 3};
  clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof data, data, NULL);
}

void good(void) {
  int data[16] = {1, 2, 3};
  clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
}
