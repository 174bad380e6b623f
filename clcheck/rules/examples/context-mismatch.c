// Queues, memory objects, samplers, programs, kernels and events belong to the context that they were created in,
// even where two contexts have the same device.
#include "example.h"

void bad(void) {
  cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_mem buffer = clCreateBuffer(other, CL_MEM_READ_WRITE, 64, NULL, NULL);
  char data[64] = {0};
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}

void good(void) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  char data[64] = {0};
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
}
