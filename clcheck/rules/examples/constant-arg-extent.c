// OpenCL C aligns each member to its size, and a vector of 3 has the size of 4, so a host struct of plain C types is
// often smaller than the kernel's. This is a warning, since the kernel may never read the missing part.
#include "example.h"

static const char *source = "typedef struct { float mass; float3 position; } Body;"
                            "kernel void pull(constant Body *body) {}";

void bad(void) {
  struct { float mass, position[3]; } body;
  set_buffer(kernel_from(source), 0, buffer_of(sizeof body));
}

void good(void) {
  struct { cl_float mass; cl_float3 position; } body;
  set_buffer(kernel_from(source), 0, buffer_of(sizeof body));
}
