// A sampler's modes are checked before the call; PoCL takes some that are wrong. Extensions add properties and
// device types, so those are reported only once the driver has refused them. A refused property is a warning, since
// a program may try it and fall back.
#include "example.h"

void bad(void) {
  clCreateSampler(context, CL_FALSE, CL_FILTER_NEAREST, CL_ADDRESS_CLAMP, NULL);
}

void good(void) {
  clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
}
