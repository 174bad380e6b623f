// This is a warning, since tuners and libraries try builds that may fail. Options that the driver refuses count too.
#include "example.h"

void bad(void) {
  const char *source = "kernel void fill(global int *out) { *out = VALUE; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
}

void good(void) {
  const char *source = "kernel void fill(global int *out) { *out = VALUE; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "-DVALUE=1", NULL, NULL);
}
