// This covers the data of a transfer, origins and regions, patterns, sources, names and callbacks. NULL with a size
// of 0 is reported only if the driver refuses it.
#include "example.h"

void bad(void) {
  char *data = NULL;
  clEnqueueReadBuffer(queue, buffer_of(64), CL_TRUE, 0, 64, data, 0, NULL, NULL);
  free(data);
}

void good(void) {
  char *data = malloc(64);
  clEnqueueReadBuffer(queue, buffer_of(64), CL_TRUE, 0, 64, data, 0, NULL, NULL);
  free(data);
}
