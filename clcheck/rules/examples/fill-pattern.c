// A pattern has the size of a scalar or vector type, and a vector of 3 has the size of 4.
#include "example.h"

void bad(void) {
  float up[3] = {0, 1, 0};
  clEnqueueFillBuffer(queue, buffer_of(10 * sizeof up), &up, sizeof up, 0, 10 * sizeof up, 0, NULL, NULL);
}

void good(void) {
  cl_float3 up = {{0, 1, 0}};
  clEnqueueFillBuffer(queue, buffer_of(10 * sizeof up), &up, sizeof up, 0, 10 * sizeof up, 0, NULL, NULL);
}
