/* Sits between clcheck and PoCL, and shows what no driver here does. Names in capitals are variables. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_gl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* clcheck sends its queries to the library that has the call in progress, so these two have to be here. */
cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count) {
  return REAL(clCreateKernelsInProgram)(program, room, kernels, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count) {
  return REAL(clGetDeviceIDs)(platform, type, room, ids, count);
}

/* KERNEL_LIMIT: a kernel's own limit is below its device's. */
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                                void *value, size_t *needed) {
  cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, needed);
  if (!status && value && name == CL_KERNEL_WORK_GROUP_SIZE && getenv("KERNEL_LIMIT"))
    *(size_t *)value = atoi(getenv("KERNEL_LIMIT"));
  return status;
}

/* LIKE_NVIDIA: the device gives NVIDIA's vendor and version, and refuses groups of more than this. */
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *after,
                              cl_event *event) {
  if (getenv("LIKE_NVIDIA") && local && *local > (size_t)atoi(getenv("LIKE_NVIDIA"))) return CL_OUT_OF_RESOURCES;
  /* DRY: launches succeed and run nothing, for sizes that would take too long. */
  if (getenv("DRY")) return CL_SUCCESS;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, after, event);
}

/* LIKE_NVIDIA: with argument information, the assembler fails on a kernel with no parameters, here named `none`.
 * That fails a build at once, and leaves a compiled program that does not link. */
static cl_program spoilt;

static int spoils(cl_program program, const char *options) {
  char source[1000] = "";
  REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL);
  int holds = getenv("LIKE_NVIDIA") && options && strstr(options, "-cl-kernel-arg-info") && strstr(source, "none");
  return !!(spoilt = holds ? program : NULL);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*done)(cl_program, void *), void *data) {
  if (spoils(program, options)) return CL_BUILD_PROGRAM_FAILURE;
  return REAL(clBuildProgram)(program, count, devices, options, done, data);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                        cl_uint headers, const cl_program *texts, const char **names, void (*done)(cl_program, void *),
                        void *data) {
  if (spoils(program, options)) return CL_SUCCESS;
  return REAL(clCompileProgram)(program, count, devices, options, headers, texts, names, done, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t size,
                             void *value, size_t *needed) {
  static const char log[] = "ptxas fatal   : Ptx assembly aborted due to errors";
  if (program != spoilt || name != CL_PROGRAM_BUILD_LOG)
    return REAL(clGetProgramBuildInfo)(program, device, name, size, value, needed);
  if (value) strncpy(value, log, size);
  if (needed) *needed = sizeof log;
  return CL_SUCCESS;
}

/* Under DRY, so do these: PoCL 3.1 takes some rectangles that share no byte for overlapping. */
cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_at,
                               const size_t *to_at, const size_t *region, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, cl_uint count, const cl_event *after, cl_event *event) {
  if (getenv("DRY")) return CL_SUCCESS;
  return REAL(clEnqueueCopyBufferRect)(queue, from, to, from_at, to_at, region, from_row, from_slice, to_row, to_slice,
                                       count, after, event);
}

/* UNEQUAL: the second device has half the limits of the first, and needs four times the alignment. */
static void make_unequal(cl_device_id device, cl_device_info name, void *value) {
  cl_platform_id platform;
  cl_device_id first;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
  if (name == CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) *(cl_ulong *)value = device == first ? 2048 : 1024;
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *(cl_ulong *)value = device == first ? 8192 : 4096;
  if (name == CL_DEVICE_MEM_BASE_ADDR_ALIGN) *(cl_uint *)value = device == first ? 1024 : 4096;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *needed) {
  cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, needed);
  if (status || !value) return status;
  if (getenv("LIKE_NVIDIA") && name == CL_DEVICE_VERSION) strncpy(value, "OpenCL 3.0 CUDA", size);
  if (getenv("LIKE_NVIDIA") && name == CL_DEVICE_VENDOR) strncpy(value, "NVIDIA", size);
  if (getenv("UNEQUAL")) make_unequal(device, name, value);
  /* SYSTEM_SVM: kernels take any pointer. */
  if (getenv("SYSTEM_SVM") && name == CL_DEVICE_SVM_CAPABILITIES) *(cl_ulong *)value |= CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  return status;
}

/* A graphics buffer has as many bytes as its number says, and a texture as many pixels along each side. */
cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint number, cl_int *status) {
  return REAL(clCreateBuffer)(context, flags, number, NULL, status);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint number,
                             cl_int *status) {
  cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, number, number};
  return REAL(clCreateImage)(context, flags, &format, &description, NULL, status);
}
