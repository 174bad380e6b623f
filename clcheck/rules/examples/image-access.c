// An image's flags say what kernels may do with it, and not what the host may do. An image without a qualifier is
// `read_only`.
// For a `read_write` argument the specification gives no error code, and the finding is a warning.
#include "example.h"

static const char *source = "kernel void paint(write_only image2d_t canvas) {}";
static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem image = clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 16, 16, 0, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof image, &image);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  cl_mem image = clCreateImage2D(context, CL_MEM_WRITE_ONLY, &format, 16, 16, 0, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof image, &image);
}
