/* One fault and three launches. With LOOK_UP(name) defined, every call goes through the pointer that it gives. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>

#ifdef LOOK_UP
#define THROUGH(name) ((__typeof__(name) *)LOOK_UP(#name))
#define clBuildProgram THROUGH(clBuildProgram)
#define clCreateBuffer THROUGH(clCreateBuffer)
#define clCreateCommandQueue THROUGH(clCreateCommandQueue)
#define clCreateContext THROUGH(clCreateContext)
#define clCreateKernelsInProgram THROUGH(clCreateKernelsInProgram)
#define clCreateProgramWithSource THROUGH(clCreateProgramWithSource)
#define clEnqueueNDRangeKernel THROUGH(clEnqueueNDRangeKernel)
#define clFinish THROUGH(clFinish)
#define clGetDeviceIDs THROUGH(clGetDeviceIDs)
#define clGetDeviceInfo THROUGH(clGetDeviceInfo)
#define clGetPlatformIDs THROUGH(clGetPlatformIDs)
#define clGetPlatformInfo THROUGH(clGetPlatformInfo)
#define clReleaseProgram THROUGH(clReleaseProgram)
#define clSetKernelArg THROUGH(clSetKernelArg)
#endif
#include "example.h"

static void work(void) {
  device = NULL;
  open_device();
  cl_kernel kernel = kernel_from("kernel void k(global int *out, constant int *table) { out[0] = table[0]; }");
  set_buffer(kernel, 0, buffer_of(4));
  set_buffer(kernel, 1, buffer_of(device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) + 4));
  for (int i = 0; i < 3; i++) need(launch(kernel, 1, 1) == CL_SUCCESS, "a launch");
  clFinish(queue);
}
