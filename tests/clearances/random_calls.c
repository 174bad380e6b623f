/* random_calls SEED STEPS LAWLESS: prints the status of each of a sequence of calls, whose numbers lie around the
 * limits of the tests' small target. With LAWLESS 0 it leaves out what would crash the driver. */
#include "example.h"

enum { SLOTS = 6, KERNELS = 4 };
static const char *names[KERNELS] = {"one", "twin", "two", "fixed"};
static const char *source =
    "kernel void one(global int *out, constant int *a, local int *l, int n) {}"
    "kernel void twin(global int *sum, constant int *b, local int *m, int k) {}"
    "kernel void two(constant int *c, constant int *d, local int *l, int n) {}"
    "__attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed(global int *o, constant int *e, local int *l,"
    "  int n) {}";
static cl_program program;
static cl_kernel kernels[KERNELS];
static cl_mem buffers[SLOTS];
static size_t sizes[SLOTS];
static char *blocks[SLOTS], host[1 << 14];
static unsigned long state;
static int lawless;

static size_t pick(size_t below) { return (state = state * 6364136223846793005 + 1442695040888963407) / 65537 % below; }
static int misbehaves(void) { return pick(12) == 0 && lawless; }
static size_t around(size_t limit) { return pick(3) ? 1 + pick(limit) : limit - 1 + pick(3); }
static void say(cl_int status) { printf("%d\n", status); }

static void set_any(cl_kernel kernel, cl_uint index) {
  int n = 0;
  if (index >= 3) return say(clSetKernelArg(kernel, index + misbehaves(), misbehaves() ? 2 : sizeof n, &n));
  if (index == 2 && !misbehaves()) return say(clSetKernelArg(kernel, index, around(512), NULL));
  size_t form = pick(8);
  if (form == 0) return say(clSetKernelArgSVMPointer(kernel, index, blocks[pick(SLOTS)] + 4 * pick(3)));
  say(clSetKernelArg(kernel, index, sizeof(cl_mem), form == 1 ? NULL : &buffers[pick(SLOTS)]));
}

static void set_all(cl_kernel kernel) {
  for (cl_uint index = 0; index < 4; index++)
    if (!misbehaves()) set_any(kernel, index);
}

/* A dead handle is used only before anything else is created, since drivers reuse addresses at will. */
static void renew_buffer(size_t slot) {
  if (buffers[slot]) {
    if (pick(4) == 0) say(clRetainMemObject(buffers[slot])), say(clReleaseMemObject(buffers[slot]));
    say(clReleaseMemObject(buffers[slot]));
    if (misbehaves()) say(pick(2) ? clReleaseMemObject(buffers[slot]) : set_buffer(kernels[0], 0, buffers[slot]));
  }
  cl_mem_flags flags = misbehaves() ? CL_MEM_HOST_NO_ACCESS : pick(2) ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
  buffers[slot] = clCreateBuffer(context, flags, sizes[slot] = 16 + around(pick(4) ? 500 : 1008), NULL, NULL);
  if (pick(8)) return;
  cl_int status;
  cl_buffer_region part = {misbehaves(), 1 + pick(sizes[slot]) + 1000 * misbehaves()};
  cl_mem child = clCreateSubBuffer(buffers[slot], 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status);
  say(status);
  if (child) clReleaseMemObject(buffers[slot]), buffers[slot] = child, sizes[slot] = part.size;
}

static void renew_block(size_t slot) {
  clSVMFree(context, blocks[slot]);
  blocks[slot] = clSVMAlloc(context, CL_MEM_READ_WRITE, 16 + around(1008), 0);
}

static void renew_kernel(size_t which) {
  cl_kernel old = kernels[which];
  kernels[which] = clCreateKernel(program, names[which], NULL);
  if (old && pick(20)) say(clReleaseKernel(old)); /* the others leak */
  set_all(kernels[which]);
}

static void launch_any(size_t which) {
  cl_uint dimensions = which == 3 ? 2 : 1 + pick(2);
  size_t local[4] = {which == 3 ? 4 : around(dimensions == 1 ? 16 : 8), which == 3 ? 2 : around(2), 1, 1};
  size_t global[4] = {local[0] * (1 + pick(4)) + misbehaves(), local[1], 1, 1}, offset[4] = {pick(100)};
  if (misbehaves()) local[0] = pick(2) ? 0 : (size_t)1 << (20 + pick(44));
  if (misbehaves()) offset[0] = -1;
  cl_event done = NULL;
  const size_t *chosen = pick(8) || which == 3 ? local : NULL, *start = pick(2) ? offset : NULL;
  if (pick(2)) say(clEnqueueNDRangeKernel(queue, kernels[which], dimensions, start, global, chosen, 0, NULL, NULL));
  else say(clEnqueueNDRangeKernel(queue, kernels[which], dimensions, start, global, chosen, 0, NULL, &done));
  if (done) say(clEnqueueMarkerWithWaitList(queue, !misbehaves(), &done, NULL));
  clFinish(queue);
  if (done) say(clReleaseEvent(done));
  if (done && misbehaves()) say(clWaitForEvents(1, &done));
}

static void transfer(size_t slot) {
  size_t offset = pick(sizes[slot]), size = around(sizes[slot] - offset), other = pick(SLOTS);
  cl_int status;
  if (misbehaves()) offset = -offset;
  switch (pick(5)) {
    case 0: return say(clEnqueueWriteBuffer(queue, buffers[slot], CL_TRUE, offset, size, host, 0, NULL, NULL));
    case 1: return say(clEnqueueReadBuffer(queue, buffers[slot], CL_TRUE, offset, size, host, 0, NULL, NULL));
    case 2: return say(clEnqueueCopyBuffer(queue, buffers[slot], buffers[other], offset, pick(9), size, 0, NULL, NULL));
    case 3: {
      size_t origin[3] = {pick(4), pick(4), 0}, zero[3] = {0}, region[3] = {1 + pick(20), 1 + pick(20), 1};
      return say(clEnqueueReadBufferRect(queue, buffers[slot], CL_TRUE, origin, zero, region, 24, 0, 0, 0, host, 0,
                                         NULL, NULL));
    }
  }
  void *mapped = clEnqueueMapBuffer(queue, buffers[slot], CL_TRUE, CL_MAP_READ, offset, size, 0, NULL, NULL, &status);
  say(status);
  if (mapped && pick(3) == 0) launch_any(pick(KERNELS));
  if (mapped) say(clEnqueueUnmapMemObject(queue, buffers[slot], mapped, 0, NULL, NULL));
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  lawless = atoi(argv[3]);
  open_device();
  program = program_from(source, "");
  for (size_t slot = 0; slot < SLOTS; slot++) renew_buffer(slot), renew_block(slot);
  for (size_t which = 0; which < KERNELS; which++) renew_kernel(which);
  for (int step = atoi(argv[2]); step > 0; step--) {
    size_t kind = pick(20), which = pick(KERNELS);
    if (kind < 6) set_any(kernels[which], pick(4));
    else if (kind < 12) launch_any(which);
    else if (kind < 16) transfer(pick(SLOTS));
    else if (kind < 18) renew_kernel(which);
    else {
      kind == 18 ? renew_buffer(pick(SLOTS)) : renew_block(pick(SLOTS));
      for (which = 0; which < KERNELS; which++)
        if (!lawless || pick(4)) set_all(kernels[which]);
    }
    clFinish(queue);
  }
}
