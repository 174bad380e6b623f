// The rule covers reads, writes, copies, fills and maps. Sums and products are exact, so an offset that wraps round
// is caught. Drivers do not check SVM and USM ranges at all. A size of 0 is reported only if the driver refuses it.
#include "example.h"

void bad(void) {
  cl_float data[100];
  cl_mem buffer = buffer_of(100);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}

void good(void) {
  cl_float data[100];
  cl_mem buffer = buffer_of(sizeof data);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}
