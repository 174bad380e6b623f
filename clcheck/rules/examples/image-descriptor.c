// A pitch is in bytes, and describes the host's memory or the image's buffer; with neither it has to be 0. An image
// on a buffer has to fit in it.
#include "example.h"

static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};

void bad(void) {
  static cl_uchar4 pixels[16][16];
  cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 16, 16, .image_row_pitch = 16};
  clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, NULL);
}

void good(void) {
  static cl_uchar4 pixels[16][16];
  cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 16, 16, .image_row_pitch = sizeof pixels[0]};
  clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, NULL);
}
