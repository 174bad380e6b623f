// Pitches are in bytes, and so is the width of a buffer's rectangle. A pitch of 0 means tightly packed. A copy
// within one buffer needs the same pitches on both sides. It is a warning if only one of them differs, and so is a
// slice pitch for an image without slices.
#include "example.h"

void bad(void) {
  cl_float matrix[8][8];
  cl_mem buffer = buffer_of(sizeof matrix);
  size_t origin[3] = {0, 0, 0}, region[3] = {4 * sizeof(cl_float), 4, 1}, pitch = 8;
  clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, pitch, 0, 0, 0, matrix, 0, NULL, NULL);
}

void good(void) {
  cl_float matrix[8][8];
  cl_mem buffer = buffer_of(sizeof matrix);
  size_t origin[3] = {0, 0, 0}, region[3] = {4 * sizeof(cl_float), 4, 1}, pitch = sizeof matrix[0];
  clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, pitch, 0, 0, 0, matrix, 0, NULL, NULL);
}
