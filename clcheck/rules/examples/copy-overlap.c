// There is no `memmove` in OpenCL. Sub-buffers of one parent count as one buffer. Rectangles whose rows interleave
// without sharing a byte are legal.
#include "example.h"

void bad(void) {
  cl_mem buffer = buffer_of(1024);
  clEnqueueCopyBuffer(queue, buffer, buffer, 0, 16, 1000, 0, NULL, NULL);
}

void good(void) {
  cl_mem buffer = buffer_of(1024), spare = buffer_of(1024);
  clEnqueueCopyBuffer(queue, buffer, spare, 0, 0, 1000, 0, NULL, NULL);
  clEnqueueCopyBuffer(queue, spare, buffer, 0, 16, 1000, 0, NULL, NULL);
}
