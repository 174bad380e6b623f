// All the names are plain numbers, so the compiler takes any of them. A name that the driver merely lacks is a note
// of `api-error`.
#include "example.h"

void bad(void) {
  size_t most;
  clGetDeviceInfo(device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
}

void good(void) {
  size_t most;
  clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof most, &most, NULL);
}
