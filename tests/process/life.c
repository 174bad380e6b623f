/* The things that real programs do with threads, processes and signals. The first argument names a scene. */
#define _GNU_SOURCE
#include "example.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *argument = "";

/* An error that needs no kernel, and that every driver survives. Each caller makes a finding of its own. */
static int fault(void) {
  cl_int status;
  clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, &status);
  return status;
}

static void pause_for_test(void) {
  char line[16];
  printf("ready %d\n", getpid());
  while (!fgets(line, sizeof line, stdin) && errno == EINTR) clearerr(stdin);
}

static void in_threads(int count, void *(*work)(void *), size_t stack) {
  pthread_t threads[count];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack);
  for (int i = 0; i < count; i++) need(!pthread_create(&threads[i], &attributes, work, NULL), "a thread");
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static void clean(void) { clReleaseMemObject(buffer_of(16)); }

static void faulty(void) {
  printf("status %d\n", fault());
  exit(atoi(argument));
}

static void launched(void) {
  cl_kernel kernel = kernel_from("__kernel void mark(__global int *out) { *out = 7; }");
  int value = 0;
  cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
  set_buffer(kernel, 0, out);
  for (int i = 0; i < 3; i++) {
    cl_int status = launch(kernel, 8, 8); /* the launch */
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    printf("status %d value %d\n", status, value);
  }
}

static void kept_errno(void) {
  for (int i = 0; i < 2; i++) {
    errno = EDOM;
    fault();
    printf("%d\n", errno == EDOM);
  }
}

static void *churn(void *unused) {
  for (int i = 0; i < 50; i++) clean(), fault();
  return unused;
}

static void threads(void) { clFlush(queue), in_threads(64, churn, 1 << 20); }

static void small_stacks(void) { in_threads(2, churn, PTHREAD_STACK_MIN); }

static void *be_cancelled(void *unused) {
  pthread_cancel(pthread_self());
  fault();
  pthread_testcancel();
  abort();
  return unused;
}

static void cancelled(void) { in_threads(1, be_cancelled, 1 << 20), fault(); }

static sem_t called;

static void on_event(cl_event event, cl_int status, void *gate) {
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  fault();
  clSetUserEventStatus(gate, CL_COMPLETE);
}

static void on_release(cl_mem buffer, void *unused) { fault(), sem_post(&called); }

static void on_build(cl_program program, void *unused) {
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  clSetKernelArg(kernel, 5, sizeof kernel, NULL);
  sem_post(&called);
}

static void callbacks(void) {
  sem_init(&called, 0, 0);
  cl_mem buffer = buffer_of(16);
  for (int i = 0; i < 20; i++) { /* only the callback can end this thread's wait */
    cl_event start = clCreateUserEvent(context, NULL), gate = clCreateUserEvent(context, NULL), written;
    clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, 16, 1, &start, &written);
    clSetEventCallback(written, CL_COMPLETE, on_event, gate);
    clReleaseEvent(written);
    clSetUserEventStatus(start, CL_COMPLETE);
    clWaitForEvents(1, &gate);
    clFinish(queue);
  }
  clSetMemObjectDestructorCallback(buffer, on_release, NULL);
  clReleaseMemObject(buffer);
  sem_wait(&called);
}

static void built(void) {
  sem_init(&called, 0, 0);
  const char *source = "__kernel void k(__global int *p) {}";
  clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL, "", on_build, NULL);
  sem_wait(&called);
}

static void forked(void) {
  cl_mem shared = buffer_of(16);
  for (int i = 0; i < 3; i++)
    if (!fork()) clReleaseMemObject(shared), fault(), _exit(0);
  while (wait(NULL) > 0) continue;
  clReleaseMemObject(shared);
}

static _Atomic int is_over;

/* Works on the shim's tables without taking the driver's locks, which a fork would leave taken. */
static void *query_platform(void *unused) {
  while (!is_over) clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &(size_t){0});
  return unused;
}

static void forked_among_threads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, query_platform, NULL);
  for (int i = 0; i < 20; i++) {
    if (!fork()) fault(), _exit(0);
    wait(NULL);
  }
  is_over = 1;
  pthread_join(thread, NULL);
}

static void executed(void) { fault(), execl("/proc/self/exe", "life", "faulty", NULL); }

static void close_all(void) {
  for (int i = 0; i < 1024; i++) close(i);
}

static void daemonised(void) {
  pid_t parent = getpid();
  if (fork()) return;
  setsid(), close_all();
  while (getppid() == parent) usleep(1000);
  usleep(200000);
  fault();
  _exit(0);
}

static void lingering(void) {
  if (!fork()) fault(), pause_for_test(), _exit(0);
}

static void reopened(void) {
  fault(), close_all();
  int file = open("own", O_WRONLY | O_CREAT, 0600);
  fault();
  dprintf(file, "%d %d", file, open("/dev/null", O_RDONLY));
}

static void at_exit(void) { fault(); }

static void at_thread_exit(void *unused) { fault(); }

static void *leave_value(void *unused) {
  pthread_key_t key;
  pthread_key_create(&key, at_thread_exit);
  pthread_setspecific(key, &device);
  return churn(unused);
}

static int faults_in_destructor;

__attribute__((destructor)) static void in_destructor(void) {
  if (faults_in_destructor) fault();
}

static void exiting(void) { faults_in_destructor = 1, atexit(at_exit), in_threads(1, leave_value, 1 << 20); }

static void *churn_for_ever(void *unused) {
  for (;;) churn(unused);
}

static void exiting_among_threads(void) {
  fault();
  for (int i = 0; i < 4; i++) pthread_create(&(pthread_t){0}, NULL, churn_for_ever, NULL);
  usleep(20000);
  _exit(0);
}

static void report_signal(int number) { dprintf(1, "signal %d\n", number); }

static void signalled(void) {
  int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
  for (int i = 0; i < 7; i++) signal(numbers[i], report_signal);
  if (*argument) setpgid(0, 0);
  fault(), pause_for_test();
}

static void waiting(void) { fault(), pause_for_test(), clean(), printf("status %d\n", fault()); }

static void crashing(void) {
  for (int i = 0; i < 100; i++) fault();
  raise(atoi(argument));
}

static void in_handler(int number) { fault(), exit(0); }

/* The tests' plugin acts on this call, in the middle of its question. */
static void interrupted(void) {
  signal(SIGUSR1, in_handler);
  clFlush(queue);
  clean();
  printf("status %d\n", fault());
}

static void stopped(void) {
  pid_t child = fork();
  if (!child) clFlush(queue), _exit(0);
  waitpid(child, NULL, WUNTRACED);
  fault();
  kill(child, SIGCONT), wait(NULL);
}

static void *count_results(void *unused) {
  int good = 0;
  for (int i = 0; i < 300; i++) {
    cl_mem buffer = buffer_of(16 + i);
    good += fault() == CL_INVALID_BUFFER_SIZE && !clReleaseMemObject(buffer);
  }
  printf("good %d\n", good);
  return unused;
}

static void busy(void) { printf("ready %d\n", getpid()), in_threads(4, count_results, 1 << 20); }

static void printing(void) {
  for (fault();;) puts("more");
}

static void out_of_descriptors(void) {
  struct rlimit limit = {64, atoi(argument)};
  setrlimit(RLIMIT_NOFILE, &limit);
  while (open("/dev/null", O_RDONLY) >= 0) continue;
  printf("status %d\n", fault());
  getrlimit(RLIMIT_NOFILE, &limit);
  printf("limit %d, full %d\n", (int)limit.rlim_cur, open("/dev/null", O_RDONLY) < 0);
}

static void other_user(void) {
  need(!setuid(65534), "another user");
  printf("status %d\n", fault());
}

#define SCENES(F)                                                                                                   \
  F(clean) F(faulty) F(launched) F(kept_errno) F(threads) F(small_stacks) F(cancelled) F(callbacks) F(built)        \
  F(forked) F(forked_among_threads) F(executed) F(daemonised) F(lingering) F(reopened) F(exiting)                   \
  F(exiting_among_threads) F(signalled) F(waiting) F(crashing) F(interrupted) F(stopped) F(busy) F(printing)        \
  F(out_of_descriptors) F(other_user)
#define PLAY(scene) \
  if (!strcmp(argv[1], #scene)) return scene(), 0;

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (argc > 2) argument = argv[2];
  open_device();
  signal(SIGSEGV, SIG_DFL), signal(SIGABRT, SIG_DFL); /* LLVM would swallow a raised one */
  SCENES(PLAY)
  return 64;
}
