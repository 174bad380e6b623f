// A list of handles goes with its length, and NULL with 0. A call that lists platforms, devices, kernels or formats
// needs room for the list, for the count, or for both.
#include "example.h"

void bad(void) {
  const char *source = "kernel void idle(void) {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, &device, "", NULL, NULL);
}

void good(void) {
  const char *source = "kernel void idle(void) {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
}
