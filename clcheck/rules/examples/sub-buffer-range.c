// A region is an origin and a size, both in bytes, and not a start and an end.
#include "example.h"

void bad(void) {
  cl_buffer_region second_half = {4096, 8192};
  clCreateSubBuffer(buffer_of(8192), 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, NULL);
}

void good(void) {
  cl_buffer_region second_half = {4096, 4096};
  clCreateSubBuffer(buffer_of(8192), 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, NULL);
}
