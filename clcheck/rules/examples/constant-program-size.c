// NVIDIA's compiler fails on such a program, and PoCL builds it. No query reveals this data, so its size comes from
// the source; a program from a binary is not checked.
//
// Options: --target nvidia-h200
#include "example.h"

void bad(void) {
  const char *source = "constant int table[20000] = {1, 2, 3};"
                       "kernel void look_up(global int *out) { *out = table[*out]; }";
  clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 1, &device, "", NULL, NULL);
}

void good(void) {
  const char *source = "kernel void look_up(global const int *table, global int *out) { *out = table[*out]; }";
  clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 1, &device, "", NULL, NULL);
}
