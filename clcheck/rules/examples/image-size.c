// Each type of image has its own limits: those of a 3D image are often far below those of a 2D one.
#include "example.h"

static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};

void bad(void) {
  size_t width = device_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 2 * width, 1, 0, NULL, NULL);
}

void good(void) {
  size_t width = device_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  clCreateImage2D(context, CL_MEM_READ_ONLY, &format, width, 2, 0, NULL, NULL);
}
