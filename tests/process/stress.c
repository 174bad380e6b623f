/* Many threads go through every part of the shim at once. It ends by naming the library that served it. */
#define _GNU_SOURCE
#include "example.h"

#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 6, ROUNDS = 400, KEPT = 4000 }; /* the kept buffers make the table grow and recycle its records */

static cl_program program;
static cl_mem shared;
static _Atomic int callbacks;

static void on_event(cl_event event, cl_int status, void *unused) {
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  callbacks++;
}

static void break_rules(cl_mem buffer) {
  char bytes[8];
  clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1 << 20, sizeof bytes, bytes, 0, NULL, NULL);
}

static void one_round(int round) {
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_mem buffer = buffer_of(256 + round);
  cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64}, NULL);
  char *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0);
  clRetainMemObject(shared);
  set_buffer(kernel, 0, round % 2 ? part : shared);
  clSetKernelArgSVMPointer(kernel, 1, svm + 64);
  clSetKernelArg(kernel, 2, sizeof round, &round);
  cl_event written, ran;
  clEnqueueWriteBuffer(queue, buffer, CL_TRUE, round % 64, sizeof round, &round, 0, NULL, &written);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4 + 4 * (round % 4)}, &(size_t){4}, 1, &written, &ran);
  clSetEventCallback(ran, CL_COMPLETE, on_event, NULL);
  clWaitForEvents(1, &ran);
  break_rules(buffer);
  clReleaseEvent(written), clReleaseEvent(ran), clReleaseKernel(kernel);
  clReleaseMemObject(buffer), clReleaseMemObject(part), clReleaseMemObject(shared);
  clSVMFree(context, svm);
}

/* Neither the driver's locks nor a sanitizer's survive a fork among busy threads, so such a child only ends. */
static void start_children(int is_quiet) {
  pid_t child = fork();
  if (!child && is_quiet) clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, NULL);
  if (!child) _exit(0);
  int forked, spawned;
  waitpid(child, &forked, 0);
  posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"stress", "child", NULL}, (char *[]){NULL});
  waitpid(child, &spawned, 0);
  need(!forked && !spawned, "children that end well");
}

static void *work(void *unused) {
  cl_mem *kept = calloc(KEPT, sizeof *kept);
  for (int round = 0; round < ROUNDS; round++) {
    one_round(round);
    for (int i = round; i < KEPT; i += ROUNDS) kept[i] = buffer_of(16);
  }
  for (int i = 0; i < 3 * KEPT; i++) {
    cl_mem next = i < 2 * KEPT ? buffer_of(16) : NULL;
    clReleaseMemObject(kept[i % KEPT]);
    kept[i % KEPT] = next;
  }
  free(kept);
  return unused;
}

int main(int argc, char **argv) {
  if (argc > 1) return !!getenv("LD_PRELOAD");
  Dl_info shim;
  dladdr(dlsym(RTLD_DEFAULT, "clFinish"), &shim);
  open_device();
  program = program_from("__kernel void k(__constant int *a, __global int *b, int c) {}", "");
  shared = buffer_of(256);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < 5; i++) start_children(0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  clFinish(queue);
  while (callbacks < THREADS * ROUNDS) usleep(1000);
  start_children(1);
  clReleaseMemObject(shared), clReleaseProgram(program), clReleaseCommandQueue(queue), clReleaseContext(context);
  printf("%s\n", shim.dli_fname);
}
