/* A loader without layers, for one driver: $MINI_DRIVER. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>

#define TABLE(object) (*(const cl_icd_dispatch **)(object))

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  void *(*look_up)(const char *) = dlsym(dlopen(getenv("MINI_DRIVER"), RTLD_NOW), "clGetExtensionFunctionAddress");
  cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = look_up("clIcdGetPlatformIDsKHR");
  return list(room, platforms, count);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
  cl_context (*create)() = (void *)TABLE(*devices)->clCreateContext;
  return create(properties, count, devices, notify, data, status);
}

/* Every parameter is one word, and none of these has more than nine. */
#define PARAMETERS void *a, long b, long c, long d, long e, long f, long g, long h, long i
#define FORWARD(name)                             \
  long forward_##name(PARAMETERS) __asm__(#name); \
  long forward_##name(PARAMETERS) { return ((long (*)(PARAMETERS))TABLE(a)->name)(a, b, c, d, e, f, g, h, i); }

FORWARD(clBuildProgram)
FORWARD(clCreateBuffer)
FORWARD(clCreateCommandQueue)
FORWARD(clCreateKernelsInProgram)
FORWARD(clCreateProgramWithSource)
FORWARD(clEnqueueNDRangeKernel)
FORWARD(clFinish)
FORWARD(clGetContextInfo)
FORWARD(clGetDeviceIDs)
FORWARD(clGetDeviceInfo)
FORWARD(clGetKernelArgInfo)
FORWARD(clGetKernelInfo)
FORWARD(clGetKernelWorkGroupInfo)
FORWARD(clGetPlatformInfo)
FORWARD(clReleaseProgram)
FORWARD(clSetKernelArg)
