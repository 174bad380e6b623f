// `clSVMAlloc` has no error code, and returns NULL. A large alignment is reported only if the driver refuses it.
#include "example.h"

void bad(void) {
  clSVMAlloc(context, CL_MEM_READ_WRITE, 1200, 12);
}

void good(void) {
  clSVMAlloc(context, CL_MEM_READ_WRITE, 1200, 16);
}
