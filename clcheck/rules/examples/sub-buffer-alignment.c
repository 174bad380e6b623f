// The query gives bits. Devices need from 128 to 4,096 bytes. Creation needs only one device of the context to take
// the origin, so a launch or a transfer is checked again for the device of its queue.
#include "example.h"

void bad(void) {
  cl_buffer_region part = {100, 100};
  clCreateSubBuffer(buffer_of(8192), 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL);
}

void good(void) {
  cl_buffer_region part = {device_limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 100};
  clCreateSubBuffer(buffer_of(8192), 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL);
}
