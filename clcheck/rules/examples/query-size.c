// The call fails and leaves the variable as it was, so a program that does not check the result goes on with a wrong
// limit. The finding names the value's type.
#include "example.h"

void bad(void) {
  int limit = 0;
  clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof limit, &limit, NULL);
}

void good(void) {
  cl_ulong limit = 0;
  clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof limit, &limit, NULL);
}
