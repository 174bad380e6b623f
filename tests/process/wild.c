/* Spoils each parameter of each call in turn, in a child of its own, and prints what became of it. The child makes the
 * sound call and the spoilt one twice from one place, so that both a question and a clearance meet the bad value. */
#include "example.h"

#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef uint64_t word;
typedef word function(word, word, word, word, word, word, word, word, word, word, word, word, word, word);
#define W(value) ((word)(value))

static const word SPOILT[] = {0, 0x7e5700000008, ~W(0)};

struct call {
  const char *name;
  void *function;
  int count, returns_status;
  word a[14];
};

/* `also` is a parameter that is made zero too: a driver that refuses a call for one fault never meets the other. */
static void attempt(const struct call *call, int index, word value, int also) {
  printf("%s %d=%#lx %d=0:", call->name, index, value, also);
  if (!fork()) {
    signal(SIGSEGV, SIG_DFL), signal(SIGABRT, SIG_DFL), signal(SIGBUS, SIG_DFL);
    word a[14];
    memcpy(a, call->a, sizeof a);
    if (also != index) a[also] = 0;
    for (int round = 0; round < 3; round++, a[index] = value) {
      word result = ((function *)call->function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                                                 a[11], a[12], a[13]);
      printf(" %d", call->returns_status ? (int)result : !!result);
    }
    _exit(0);
  }
  int status;
  wait(&status);
  puts(status ? " died" : " lived");
}

#define COUNT(...) (sizeof((word[]){__VA_ARGS__}) / sizeof(word))
#define STATUS(name, ...) {#name, name, COUNT(__VA_ARGS__), 1, {__VA_ARGS__}}
#define CREATE(name, ...) {#name, name, COUNT(__VA_ARGS__), 0, {__VA_ARGS__}}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  open_device();
  const char *source = "__kernel void k(__global int *a, __local int *b, int c, sampler_t d) {}";
  cl_program program = program_from(source, "");
  cl_kernel kernel = clCreateKernel(program, "k", NULL), plain = kernel_from("__kernel void plain() {}");
  cl_mem buffer = buffer_of(4096), other = buffer_of(4096);
  cl_event gate = clCreateUserEvent(context, NULL), event; /* a forked child has no workers, so nothing may run */
  cl_sampler sampler = clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
  cl_image_format format = {CL_RGBA, CL_FLOAT};
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 8, 8};
  cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  void *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
  size_t zeros[3] = {0}, ones[3] = {1, 1, 1}, length = strlen(source), size;
  cl_buffer_region part = {0, 16};
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, 0, 0};
  cl_int status;
  static char host[4096];
#define WAITS 1, W(&gate), W(&event)
  const struct call calls[] = {
      STATUS(clGetDeviceIDs, W(platform), CL_DEVICE_TYPE_ALL, 1, W(host), W(&status)),
      STATUS(clGetDeviceInfo, W(device), CL_DEVICE_ADDRESS_BITS, 4, W(host), W(&size)),
      STATUS(clGetProgramBuildInfo, W(program), W(device), CL_PROGRAM_BUILD_OPTIONS, 64, W(host), W(&size)),
      CREATE(clCreateCommandQueueWithProperties, W(context), W(device), W(properties), W(&status)),
      CREATE(clCreateBuffer, W(context), CL_MEM_COPY_HOST_PTR, 16, W(host), W(&status)),
      CREATE(clCreateSubBuffer, W(buffer), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, W(&part), W(&status)),
      CREATE(clCreateImage, W(context), CL_MEM_READ_WRITE, W(&format), W(&shape), 0, W(&status)),
      CREATE(clCreateProgramWithSource, W(context), 1, W(&source), W(&length), W(&status)),
      CREATE(clCreateKernel, W(program), W("k"), W(&status)),
      STATUS(clCreateKernelsInProgram, W(program), 1, W(host), W(&status)),
      STATUS(clBuildProgram, W(program), 1, W(&device), W("-DX"), 0, 0),
      STATUS(clSetKernelArg, W(kernel), 0, sizeof buffer, W(&buffer)),
      STATUS(clSetKernelArg, W(kernel), 1, 16, 0),
      STATUS(clSetKernelArg, W(kernel), 2, 4, W(host)),
      STATUS(clSetKernelArg, W(kernel), 3, sizeof sampler, W(&sampler)),
      STATUS(clSetKernelArgSVMPointer, W(kernel), 0, W(svm)),
      STATUS(clEnqueueNDRangeKernel, W(queue), W(plain), 1, W(zeros), W(ones), W(ones), WAITS),
      STATUS(clEnqueueWriteBuffer, W(queue), W(buffer), 0, 0, 16, W(host), WAITS),
      STATUS(clEnqueueFillBuffer, W(queue), W(buffer), W(host), 4, 0, 16, WAITS),
      STATUS(clEnqueueCopyBufferRect, W(queue), W(buffer), W(other), W(zeros), W(zeros), W(ones), 0, 0, 0, 0, WAITS),
      STATUS(clEnqueueReadImage, W(queue), W(image), 0, W(zeros), W(ones), 0, 0, W(host), WAITS),
      STATUS(clEnqueueMigrateMemObjects, W(queue), 1, W(&buffer), 0, WAITS),
      STATUS(clEnqueueUnmapMemObject, W(queue), W(buffer), W(host), WAITS),
      STATUS(clEnqueueSVMMemcpy, W(queue), 0, W(svm), W(host), 16, WAITS),
      STATUS(clSetEventCallback, W(gate), CL_COMPLETE, W(abort), W(host)),
      STATUS(clRetainMemObject, W(buffer)),
  };
  for (const struct call *call = calls; call < calls + sizeof calls / sizeof *calls; call++)
    for (int index = 0; index < call->count; index++) {
      int is_blocking_flag = !call->a[index] && strstr(call->name, "Enqueue") && index <= 2;
      for (int i = 0; i < 3 && !is_blocking_flag; i++) attempt(call, index, SPOILT[i], index);
      for (int also = 0; also < call->count && call->a[index] > 1 << 16; also++)
        if (also != index && call->a[also] > 1 << 16) attempt(call, index, SPOILT[1], also);
    }
  _exit(0);
}
