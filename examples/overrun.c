/* Runs well on a CPU, and is over the limit of NVIDIA's cards: its __constant table has 192 KiB. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

enum { ENTRIES = 49152 };
static float table[ENTRIES];

static const char *source =
    "kernel void score(global float *total, constant float *weights, int count) {"
    "  *total = 0;"
    "  for (int i = 0; i < count; i++) *total += weights[i];"
    "}";

static void bind_tables(cl_context context, cl_kernel kernel, cl_mem total) {
  cl_int count = ENTRIES;
  for (int i = 0; i < count; i++) table[i] = 0.5f;
  cl_mem weights = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof table, table, NULL);
  clSetKernelArg(kernel, 0, sizeof total, &total);
  clSetKernelArg(kernel, 1, sizeof weights, &weights);
  clSetKernelArg(kernel, 2, sizeof count, &count);
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
    fputs("no OpenCL device\n", stderr);
    return 70;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "score", NULL);

  float result = 0;
  size_t one = 1;
  cl_mem total = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof result, NULL, NULL);
  bind_tables(context, kernel, total);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL);
  printf("total: %g\n", result);
}
