// A program from a binary needs `clBuildProgram` too.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clCreateKernel(program, "idle", NULL);
}

void good(void) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  clCreateKernel(program, "idle", NULL);
}
