// `CL_MAP_WRITE_INVALIDATE_REGION` already allows writing, and promises that nothing is read.
#include "example.h"

void bad(void) {
  cl_map_flags flags = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
  clEnqueueMapBuffer(queue, buffer_of(64), CL_TRUE, flags, 0, 64, 0, NULL, NULL, NULL);
}

void good(void) {
  cl_map_flags flags = CL_MAP_WRITE_INVALIDATE_REGION;
  clEnqueueMapBuffer(queue, buffer_of(64), CL_TRUE, flags, 0, 64, 0, NULL, NULL, NULL);
}
