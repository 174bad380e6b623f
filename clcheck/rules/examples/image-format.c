// Not every channel order goes with every channel type: `CL_RGB` takes only the packed ones. The two images of a
// copy need the same format.
#include "example.h"

void bad(void) {
  cl_image_format format = {CL_RGB, CL_UNORM_INT8};
  clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 16, 16, 0, NULL, NULL);
}

void good(void) {
  cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 16, 16, 0, NULL, NULL);
}
