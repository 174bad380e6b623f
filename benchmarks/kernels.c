/* kernels WAY COUNT LISTS SEED FOLDER: creates, binds and launches COUNT different kernels, once each.
 * They share LISTS random parameter lists, of which a third come with a __local array of a random size.
 * The ways are named, listed, sources, and binaries, which FOLDER keeps. */
#include "example.h"

enum { MOST_PARAMETERS = 6, LONGEST_KERNEL = 400 };
static const char *prelude = "typedef struct { int x, y; } pair;\n#define TWICE(x) ((x) * 2)\n";
static const struct parameter {
  const char *type;
  enum { BUFFER, LOCAL, VALUE } kind;
  size_t size;
} parameters[] = {
    {"global float *", BUFFER, 8}, {"global const int *", BUFFER, 8}, {"constant float *", BUFFER, 8},
    {"constant pair *", BUFFER, 8}, {"local float *", LOCAL, 16},     {"int", VALUE, 4},
    {"float", VALUE, 4},           {"pair", VALUE, 8},
};
static int count, lists, seed;

/* The first is always the output. */
static int list_of(int kernel, const struct parameter **list) {
  unsigned state = seed * 100003 + kernel % lists;
  int length = 1 + rand_r(&state) % MOST_PARAMETERS;
  for (int i = 0; i < length; i++) list[i] = &parameters[i ? rand_r(&state) % (sizeof parameters / sizeof **list) : 0];
  return length;
}

static cl_program program_of(int first, int end) {
  char *source = malloc(LONGEST_KERNEL * (1 + end - first)), *at = stpcpy(source, prelude);
  for (int kernel = first; kernel < end; kernel++) {
    const struct parameter *list[MOST_PARAMETERS];
    at += sprintf(at, "kernel void k%d(", kernel);
    for (int i = 0, length = list_of(kernel, list); i < length; i++)
      at += sprintf(at, "%s%s p%d", i ? ", " : "", list[i]->type, i);
    at = stpcpy(at, ") {\n  size_t i = get_global_id(0);\n");
    unsigned state = seed + kernel % lists, length = 4 + rand_r(&state) % 3000;
    if (length < 1000)
      at += sprintf(at, "  local volatile float own[%u];\n  own[i] = p0[i];\n  p0[i] = own[i];\n", length);
    at += sprintf(at, "  if (i < 4) p0[i] = TWICE(p0[i]) + %d;\n}\n", kernel);
  }
  cl_program program = program_from(source, "-cl-kernel-arg-info");
  free(source);
  return program;
}

static cl_program cached_program_of(int kernel, const char *folder) {
  static unsigned char binary[1 << 22], *binaries[] = {binary};
  char path[4096];
  size_t size;
  snprintf(path, sizeof path, "%s/kernel-%d-%d.bin", folder, lists, kernel);
  FILE *file = fopen(path, "rb");
  if (file) {
    size = fread(binary, 1, sizeof binary, file);
  } else {
    cl_program made = program_of(kernel, kernel + 1);
    clGetProgramInfo(made, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    need(size <= sizeof binary && (file = fopen(path, "wb")), "room for a binary");
    clGetProgramInfo(made, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL);
    fwrite(binary, 1, size, file);
    clReleaseProgram(made);
  }
  fclose(file);
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, (void *)binaries, NULL, NULL);
  need(!clBuildProgram(program, 0, NULL, "", NULL, NULL), "a built binary");
  return program;
}

static cl_kernel named(cl_program program, int kernel) {
  char name[20];
  sprintf(name, "k%d", kernel);
  return clCreateKernel(program, name, NULL);
}

static void use(cl_kernel kernel, cl_mem buffer) {
  static const char zeros[8];
  const struct parameter *list[MOST_PARAMETERS];
  char name[20];
  need(!clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL), "a kernel");
  for (int i = 0, length = list_of(atoi(name + 1), list); i < length; i++) {
    const void *values[] = {[BUFFER] = &buffer, [LOCAL] = NULL, [VALUE] = zeros};
    need(!clSetKernelArg(kernel, i, list[i]->size, values[list[i]->kind]), "an argument");
  }
  need(!launch(kernel, 4, 4) && !clFinish(queue) && !clReleaseKernel(kernel), "a launch");
}

int main(int argc, char **argv) {
  need(argc == 6, "five arguments");
  const char *way = argv[1];
  count = atoi(argv[2]), lists = atoi(argv[3]), seed = atoi(argv[4]);
  open_device();
  cl_mem buffer = buffer_of(64);
  if (!strcmp(way, "named")) {
    cl_program program = program_of(0, count);
    for (int i = 0; i < count; i++) use(named(program, i), buffer);
  } else if (!strcmp(way, "listed")) {
    cl_kernel *all = calloc(count, sizeof *all);
    need(!clCreateKernelsInProgram(program_of(0, count), count, all, NULL), "all kernels");
    for (int i = 0; i < count; i++) use(all[i], buffer);
  } else {
    for (int i = 0; i < count; i++) {
      cl_program program = strcmp(way, "sources") ? cached_program_of(i, argv[5]) : program_of(i, i + 1);
      use(named(program, i), buffer);
      clReleaseProgram(program);
    }
  }
}
