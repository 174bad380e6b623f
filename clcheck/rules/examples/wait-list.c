// An empty wait list is a count of 0 with NULL. The data pointer of an emptied `std::vector` is not NULL, and the
// command is then refused. The specification also forbids returning the new event into the list itself: some drivers
// read the list first, and PoCL aborts.
#include "example.h"

void bad(void) {
  cl_event events[4] = {0};
  cl_uint count = 0;
  clEnqueueBarrierWithWaitList(queue, count, events, NULL);
}

void good(void) {
  cl_event events[4] = {0};
  cl_uint count = 0;
  clEnqueueBarrierWithWaitList(queue, count, count ? events : NULL, NULL);
}
