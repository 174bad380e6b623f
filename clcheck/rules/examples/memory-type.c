// Buffers, images and pipes are all `cl_mem`, so the compiler cannot tell them apart.
#include "example.h"

static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};

void bad(void) {
  cl_mem image = clCreateImage2D(context, CL_MEM_READ_WRITE, &format, 4, 4, 0, NULL, NULL);
  char pixels[64];
  clEnqueueReadBuffer(queue, image, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL);
}

void good(void) {
  cl_mem image = clCreateImage2D(context, CL_MEM_READ_WRITE, &format, 4, 4, 0, NULL, NULL);
  char pixels[64];
  size_t origin[3] = {0, 0, 0}, region[3] = {4, 4, 1};
  clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL);
}
