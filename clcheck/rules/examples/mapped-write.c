// The result is undefined if a kernel writes a mapped region. It works where the device shares the host's memory,
// and loses data on a discrete card. This is a warning, since the host cannot see what the kernel writes. Arguments
// that are `const`, `__constant` or `read_only`, and objects with `CL_MEM_READ_ONLY`, draw none.
#include "example.h"

static const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem out = buffer_of(64);
  set_buffer(kernel, 0, out);
  void *view = clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
  launch(kernel, 16, 0);
  clEnqueueUnmapMemObject(queue, out, view, 0, NULL, NULL);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem out = buffer_of(64);
  set_buffer(kernel, 0, out);
  void *view = clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
  clEnqueueUnmapMemObject(queue, out, view, 0, NULL, NULL);
  launch(kernel, 16, 0);
}
