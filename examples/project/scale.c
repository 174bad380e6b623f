/* A test that passes on a CPU with any work-group size: `scale 512` is more than AMD's cards take. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

enum { COUNT = 1024 };

int main(int argc, char **argv) {
  size_t global = COUNT, local = argc > 1 ? strtoul(argv[1], NULL, 10) : 64;
  const char *source = "kernel void scale(global int *values) { values[get_global_id(0)] *= 2; }";
  cl_int values[COUNT] = {[COUNT - 1] = 21};
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 70;

  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel scale = clCreateKernel(program, "scale", NULL);
  clSetKernelArg(scale, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, scale, 1, NULL, &global, &local, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  return values[COUNT - 1] == 42 ? EXIT_SUCCESS : EXIT_FAILURE;
}
