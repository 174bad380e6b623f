// The limit on one allocation is often a quarter of the device's memory. NVIDIA's driver creates a larger buffer all
// the same. A buffer is legal as long as one device of its context can take it. An SVM or USM allocation of 0 bytes
// is only a note.
#include "example.h"

void bad(void) {
  size_t bytes = device_limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1;
  clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

void good(void) {
  size_t bytes = device_limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 1024;
  clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}
