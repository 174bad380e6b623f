// The finding has the function, the arguments as passed, the name of the code, and the stack. Asking for a type of
// device that the machine lacks, or for a query that the driver does not have, is probing.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  const unsigned char *binary = (const unsigned char *)source;
  size_t size = strlen(source);
  clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
}

void good(void) {
  clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}
