// A pointer from `malloc` works as an argument on a CPU, and faults on a discrete card; that is a warning. It is
// legal on a device with `CL_DEVICE_SVM_FINE_GRAIN_SYSTEM`. Freeing anything but the start of an allocation is an
// error.
#include "example.h"

void bad(void) {
  char *data = clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0);
  clSVMFree(context, data + 128);
}

void good(void) {
  char *data = clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0);
  clSVMFree(context, data);
}
