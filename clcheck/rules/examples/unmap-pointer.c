// Each map takes one unmap, with the very pointer that the map returned and the same memory object.
#include "example.h"

void bad(void) {
  cl_mem buffer = buffer_of(64);
  char *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
  for (int i = 0; i < 16; i++) *view++ = 1;
  clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL);
}

void good(void) {
  cl_mem buffer = buffer_of(64);
  char *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
  for (int i = 0; i < 16; i++) view[i] = 1;
  clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL);
}
