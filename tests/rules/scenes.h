/* Short forms for scenes, which have one line each. */
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <stdint.h>
#include <unistd.h>

#define V(...) ((size_t[]){__VA_ARGS__})
#define LIST(type, ...) ((type[]){__VA_ARGS__})
#define NOW 0, NULL, NULL
#define ZERO V(0, 0, 0)
#define RGBA8 (&(cl_image_format){CL_RGBA, CL_UNORM_INT8})
#define DESC(type, ...) (&(cl_image_desc){CL_MEM_OBJECT_##type, __VA_ARGS__})
#define IMAGE(type, ...) clCreateImage(context, 0, RGBA8, DESC(type, __VA_ARGS__), NULL, NULL)
#define RUN(kernel, dimensions, global, local) \
  clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, NOW)
#define KERNEL(...) kernel_from(#__VA_ARGS__)
#define ASK(function, type, ...) ({ type answer = 0; function(__VA_ARGS__, sizeof answer, &answer, NULL); answer; })

static char host[1 << 16] __attribute__((aligned(128)));

static inline cl_mem flagged(cl_mem_flags flags) { return clCreateBuffer(context, flags, 1024, NULL, NULL); }

static inline cl_mem part_of(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
  return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, NULL);
}

static inline char *svm(size_t bytes) { return clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0); }

static inline char *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
  return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, NOW, NULL);
}

static inline cl_int peek(cl_mem buffer, size_t offset, size_t size) {
  return clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, host, NOW);
}

static inline cl_int poke(cl_mem buffer, size_t offset, size_t size) {
  return clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, host, NOW);
}

static inline cl_event marker(cl_command_queue on) {
  cl_event event = NULL;
  clEnqueueMarkerWithWaitList(on, 0, NULL, &event);
  clFinish(on);
  return event;
}

static inline cl_program unbuilt(const char *source) {
  return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static inline cl_context new_context(void) { return clCreateContext(NULL, 1, &device, NULL, NULL, NULL); }

static inline cl_device_id sub_device(void) {
  cl_device_id part = NULL;
  cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  clCreateSubDevices(device, one, 1, &part, NULL);
  return part;
}

/* Puts all devices in the context, and returns a queue on the second. */
static inline cl_command_queue use_two_devices(void) {
  cl_device_id both[2];
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, both, NULL);
  context = clCreateContext(NULL, 2, both, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, both[0], 0, NULL);
  return clCreateCommandQueue(context, both[1], 0, NULL);
}
