/* calls PATTERN STEPS ROUNDS SEED: prints the median nanoseconds that a step of the pattern takes.
 * Built with -DOPENED, it reaches the hot calls through dlopen and dlsym. With -DPAIRED too, every other round calls
 * the driver's own functions, which no checker sees, and the median ratio of neighbouring rounds is printed last. */
#include "example.h"
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#ifdef OPENED
static __typeof__(clSetKernelArg) *set_argument;
static __typeof__(clEnqueueNDRangeKernel) *enqueue;

static void go_through_loader(void) {
  void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  set_argument = dlsym(loader, "clSetKernelArg"), enqueue = dlsym(loader, "clEnqueueNDRangeKernel");
}

static inline void go_to_driver(void) {
  const cl_icd_dispatch *driver = *(cl_icd_dispatch **)queue;
  set_argument = driver->clSetKernelArg, enqueue = driver->clEnqueueNDRangeKernel;
}
#else
#define set_argument clSetKernelArg
#define enqueue clEnqueueNDRangeKernel
#endif

enum { POOL = 500 };
static const char *body = "(global int *out, constant int *table, int n) { if (n < 0) *out = *table; }";
static cl_mem pool[POOL];
static cl_program program;
static cl_kernel kernel;
static __thread unsigned long state;
static int steps;

static size_t pick(size_t below) { return ((state = state * 6364136223846793005 + 1) >> 32) * below >> 32; }
static inline void must(cl_int status) { if (status) need(0, "a call through"); }
static void bind(cl_kernel to, cl_uint index, cl_mem buffer) { must(set_argument(to, index, sizeof buffer, &buffer)); }

static void start(cl_command_queue on, cl_kernel what, size_t global, size_t local, cl_event *done) {
  must(enqueue(on, what, 1, NULL, &global, &local, 0, NULL, done));
}

static cl_kernel bound_kernel(const char *name) {
  cl_kernel made = clCreateKernel(program, name, NULL);
  bind(made, 0, pool[0]), bind(made, 1, pool[1]);
  must(set_argument(made, 2, sizeof steps, &steps));
  return made;
}

static void vary(cl_kernel what, int i) {
  if (i % 2) bind(what, 1, pool[pick(POOL)]);
  else must(set_argument(what, 2, sizeof i, &i));
}

static void *vary_own_kernel(void *unused) {
  cl_kernel own = bound_kernel("k");
  for (int i = 0; i < steps; i++) vary(own, i);
  must(clReleaseKernel(own));
  return unused;
}

static void *launch_own_kernel(void *unused) {
  cl_kernel own = bound_kernel("k");
  cl_command_queue on = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem out = buffer_of(4), table = buffer_of(4);
  bind(own, 0, out), bind(own, 1, table);
  for (int i = 0; i < steps; i++) start(on, own, 4, 4, NULL);
  must(clFinish(on) || clReleaseKernel(own) || clReleaseCommandQueue(on));
  must(clReleaseMemObject(out) || clReleaseMemObject(table));
  return unused;
}

static void in_threads(int count, void *(*work)(void *)) {
  pthread_t threads[count];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

#define EACH_STEP for (int i = 0; i < steps; i++)
static void set_same(void) { EACH_STEP bind(kernel, 1, pool[1]); }
static void set_varied(void) { EACH_STEP vary(kernel, i); }
static void set_two_threads(void) { in_threads(2, vary_own_kernel); }
static void launch_eight_threads(void) { in_threads(8, launch_own_kernel); }
static void launch_same(void) { EACH_STEP start(queue, kernel, 4, 4, NULL); }

static void launch_varied(void) {
  EACH_STEP {
    bind(kernel, 0, pool[pick(POOL)]), vary(kernel, 0), vary(kernel, 1);
    start(queue, kernel, 4 + 4 * pick(9), 4, NULL);
  }
}

static void launch_event(void) {
  cl_event done;
  EACH_STEP start(queue, kernel, 4, 4, &done), must(clReleaseEvent(done));
}

static void write_varied(void) {
  static char host[48];
  EACH_STEP must(clEnqueueWriteBuffer(queue, pool[pick(POOL)], 0, pick(900), 1 + pick(48), host, 0, NULL, NULL));
}

static void buffer_churn(void) {
  EACH_STEP {
    cl_mem fresh = buffer_of(1 + pick(9000));
    bind(kernel, 1, fresh), start(queue, kernel, 4, 4, NULL), must(clReleaseMemObject(fresh));
  }
}

static void kernel_churn(void) {
  EACH_STEP {
    cl_kernel fresh = bound_kernel("k");
    start(queue, fresh, 4, 4, NULL), must(clReleaseKernel(fresh));
  }
}

/* Legal on PoCL, and a fault against a target whose groups are at most 2 deep. */
static void launch_deep(void) {
  size_t sides[3] = {1, 1, 4};
  EACH_STEP must(enqueue(queue, kernel, 3, NULL, sides, sides, 0, NULL, NULL));
}

/* No two launches cover the same range, and each has little work. */
static void launch_sizes(void) {
  EACH_STEP {
    size_t offset[2] = {1 + i, 1}, global[2] = {1 + i % 13, 1 + i / 13 % 11}, local[2] = {1, 1};
    must(enqueue(queue, kernel, 2, offset, global, local, 0, NULL, NULL));
  }
}

static void live_buffers(void) { EACH_STEP bind(kernel, 0, buffer_of(4)); }

static const struct {
  const char *name;
  void (*run)(void);
} patterns[] = {
    {"set-same", set_same},         {"set-varied", set_varied},       {"set-two-threads", set_two_threads},
    {"launch-same", launch_same},   {"launch-varied", launch_varied}, {"launch-event", launch_event},
    {"write-varied", write_varied}, {"buffer-churn", buffer_churn},   {"kernel-churn", kernel_churn},
    {"launch-deep", launch_deep},   {"launch-sizes", launch_sizes},   {"launch-eight-threads", launch_eight_threads},
    {"live-buffers", live_buffers},
};

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double median(double *values, int count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2];
}

static double time_step(void (*run)(void)) {
  double before = nanoseconds();
  run();
  double taken = (nanoseconds() - before) / steps;
  must(clFinish(queue));
  return taken;
}

static long peak_kilobytes(pid_t process) {
  char line[200];
  long peak = 0;
  sprintf(line, "/proc/%d/status", process);
  FILE *status = fopen(line, "r");
  while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
  return peak;
}

int main(int argc, char **argv) {
  size_t chosen = 0;
  while (strcmp(patterns[chosen].name, argv[1])) need(++chosen < sizeof patterns / sizeof *patterns, "that pattern");
  steps = atoi(argv[2]), state = atoi(argv[4]);
#ifdef OPENED
  go_through_loader();
#endif
  open_device();
  char source[200];
  sprintf(source, "kernel void k%s", body);
  program = program_from(source, "");
  for (int i = 0; i < POOL; i++) pool[i] = buffer_of(1000 + pick(9000));
  kernel = bound_kernel("k");
  int rounds = atoi(argv[3]);
  double taken[rounds], ratios[rounds];
  for (int round = 0; round < rounds; round++) {
    taken[round] = time_step(patterns[chosen].run), ratios[round] = 1;
#ifdef PAIRED
    go_to_driver();
    double direct = time_step(patterns[chosen].run);
    ratios[round] = taken[round] / direct, taken[round] = direct;
    go_through_loader();
#endif
  }
  /* Under clcheck, the parent is the checker. */
  printf("%.2f %ld %ld %.4f\n", median(taken, rounds), peak_kilobytes(getpid()), peak_kilobytes(getppid()),
         median(ratios, rounds));
}
