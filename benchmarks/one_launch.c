/* Makes the one launch that its arguments describe, and prints what came of it.
 * one_launch SOURCE OPTIONS DIMENSIONS GLOBAL LOCAL [c<BYTES> | l<BYTES>]...   with sizes as in 8,4,1 or NULL */
#include "example.h"

static size_t *sizes_from(const char *text, size_t *sizes) {
  return sscanf(text, "%zu,%zu,%zu,%zu", sizes, sizes + 1, sizes + 2, sizes + 3) > 0 ? sizes : NULL;
}

static void stop_if_refused(cl_int status) {
  if (!status) return;
  printf("refused %d\n", status);
  exit(0);
}

int main(int argc, char **argv) {
  open_device();
  cl_program program = clCreateProgramWithSource(context, 1, (const char **)&argv[1], NULL, NULL);
  stop_if_refused(clBuildProgram(program, 0, NULL, argv[2], NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_ulong seen = 0;
  cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof seen, &seen, NULL);
  set_buffer(kernel, 0, out);
  for (int i = 6; i < argc; i++) {
    size_t bytes = strtoull(argv[i] + 1, NULL, 10);
    if (argv[i][0] == 'l') stop_if_refused(clSetKernelArg(kernel, i - 5, bytes, NULL));
    else stop_if_refused(set_buffer(kernel, i - 5, buffer_of(bytes)));
  }
  size_t global[4] = {0}, local[4] = {0};
  stop_if_refused(clEnqueueNDRangeKernel(queue, kernel, atoi(argv[3]), NULL, sizes_from(argv[4], global),
                                         sizes_from(argv[5], local), 0, NULL, NULL));
  stop_if_refused(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof seen, &seen, 0, NULL, NULL));
  /* The last work-item along x writes the global size that it sees. */
  puts(seen == global[0] ? "ran" : "wrong");
}
