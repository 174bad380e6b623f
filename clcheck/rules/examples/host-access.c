// A sub-buffer, or an image on a buffer, inherits the flag. Copies and fills are always allowed.
#include "example.h"

void bad(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_HOST_WRITE_ONLY, 64, NULL, NULL);
  char data[64];
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}

void good(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_HOST_READ_ONLY, 64, NULL, NULL);
  char data[64];
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}
