/* many_kernels WAY COUNT: meets k0, k1 and so on of kernels.cl twice each, in two builds, and misuses them all. */
#include "example.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_program program;
static cl_mem small;
static int count;

static void misuse(cl_kernel kernel) {
  for (cl_uint index = 0; index < 3; index++) set_buffer(kernel, index, small);
  launch(kernel, 64, 64);
  clReleaseKernel(kernel);
}

static void *by_name(void *unused) {
  char name[20];
  for (int i = 0; i < 2 * count; i++) {
    sprintf(name, "k%d", i * 7 % count);
    misuse(clCreateKernel(program, name, NULL));
  }
  return unused;
}

static void all_at_once(void) {
  cl_kernel *kernels = calloc(count, sizeof *kernels);
  for (int round = 0; round < 2; round++) {
    need(!clCreateKernelsInProgram(program, count, kernels, NULL), "all kernels");
    for (int i = 0; i < count; i++) misuse(kernels[i]);
  }
}

static void in_threads(void) {
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, by_name, NULL);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

/* The parent learns nothing from what its child has met. */
static void in_child_first(void) {
  if (!fork()) by_name(NULL), _exit(0);
  wait(NULL);
  by_name(NULL);
}

int main(int argc, char **argv) {
  open_device();
  count = atoi(argv[2]), small = buffer_of(8);
  const char *source = NULL;
  getdelim((char **)&source, &(size_t){0}, 0, fopen("kernels.cl", "r"));
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  for (int build = 0; build < 2; build++) {
    need(!clBuildProgram(program, 0, NULL, build ? "-DN=9" : "-DN=1", NULL, NULL), "a build");
    if (!strcmp(argv[1], "listed")) all_at_once();
    else if (!strcmp(argv[1], "threads")) in_threads();
    else if (!strcmp(argv[1], "fork")) in_child_first();
    else by_name(NULL);
  }
}
