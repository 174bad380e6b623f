/* What the examples and tests share: a device with its context and queue, and short forms of common calls. */
#ifndef CLCHECK_EXAMPLE_H
#define CLCHECK_EXAMPLE_H
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void need(int holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "cannot get %s\n", what);
  exit(70);
}

/* The first device of the first platform, or of the one whose name contains $EXAMPLE_PLATFORM. */
static inline void open_device(void) {
  const char *wanted = getenv("EXAMPLE_PLATFORM");
  cl_platform_id platforms[16];
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && i < 16 && !device; i++) {
    char name[256] = "";
    platform = platforms[i];
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (!wanted || strstr(name, wanted)) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  }
  need(device != NULL, "an OpenCL device");
  cl_int status;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  need(status == CL_SUCCESS, "a context");
  queue = clCreateCommandQueue(context, device, 0, NULL);
  need(queue != NULL, "a queue");
}

static inline size_t device_limit(cl_device_info name) {
  cl_ulong value = 0;
  clGetDeviceInfo(device, name, sizeof value, &value, NULL);
  return value;
}

static inline cl_program program_from(const char *source, const char *options) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  need(clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS, "a built program");
  return program;
}

/* The one kernel in the source. */
static inline cl_kernel kernel_from(const char *source) {
  cl_program program = program_from(source, "");
  cl_kernel kernel = NULL;
  need(clCreateKernelsInProgram(program, 1, &kernel, NULL) == CL_SUCCESS, "a kernel");
  clReleaseProgram(program);
  return kernel;
}

static inline cl_mem buffer_of(size_t bytes) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  need(buffer != NULL, "a buffer");
  return buffer;
}

static inline cl_int set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
  return clSetKernelArg(kernel, index, sizeof buffer, &buffer);
}

/* One dimension; a local size of 0 stands for NULL. */
static inline cl_int launch(cl_kernel kernel, size_t global, size_t local) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL);
}
#endif
