// Extensions add values, so the rule speaks only once the driver has refused the call. A property that the driver
// merely lacks is a warning, since a program may try it and fall back.
#include "example.h"

void bad(void) {
  clCreateSampler(context, CL_FALSE, CL_FILTER_NEAREST, CL_ADDRESS_CLAMP, NULL);
}

void good(void) {
  clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
}
