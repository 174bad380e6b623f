/* Sits between clcheck and PoCL, and shows what no driver here does. Each quirk is set by a variable. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_gl.h>
#include <dlfcn.h>
#include <stdlib.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* KERNEL_LIMIT: a kernel's own limit is below its device's. */
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                                void *value, size_t *needed) {
  cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, needed);
  if (!status && value && name == CL_KERNEL_WORK_GROUP_SIZE && getenv("KERNEL_LIMIT"))
    *(size_t *)value = atoi(getenv("KERNEL_LIMIT"));
  return status;
}
