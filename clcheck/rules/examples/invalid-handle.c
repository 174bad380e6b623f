// The usual cause is a creation that failed unnoticed, a variable that was never set, or two arguments in the wrong
// order. The loader follows a handle before the driver can check it, so anything but NULL may crash.
#include "example.h"

void bad(void) {
  cl_mem buffer = NULL;
  char data[64];
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}

void good(void) {
  cl_mem buffer = buffer_of(64);
  char data[64];
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}
