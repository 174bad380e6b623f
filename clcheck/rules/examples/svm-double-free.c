// `clSVMFree` has no error code, so a second free corrupts the heap in silence. Freeing NULL does nothing.
#include "example.h"

void bad(void) {
  void *data = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  clSVMFree(context, data);
  clSVMFree(context, data);
}

void good(void) {
  void *data = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  clSVMFree(context, data);
  data = NULL;
  clSVMFree(context, data);
}
