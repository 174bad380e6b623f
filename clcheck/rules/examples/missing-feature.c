// Most of what OpenCL 2.0 added is optional in 3.0. The finding comes once the driver has refused the call. It is a
// warning, since a program may try a feature and fall back; for a query, it is a note. Targets are not covered.
#include "example.h"

void bad(void) {
  clCreatePipe(context, 0, 4, 64, NULL, NULL);
}

void good(void) {
  if (device_limit(CL_DEVICE_MAX_PIPE_ARGS)) clCreatePipe(context, 0, 4, 64, NULL, NULL);
}
