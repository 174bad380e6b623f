// Objects are grouped by the whole stack of their creation, and each finding counts those that are left. SVM and USM
// allocations count too. Many programs leave their last objects to the operating system, so the rule is off by
// default.
//
// Options: --leaks
#include "example.h"

void bad(void) {
  for (int i = 0; i < 100; i++) {
    cl_event done;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
    clWaitForEvents(1, &done);
  }
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

void good(void) {
  for (int i = 0; i < 100; i++) {
    cl_event done;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
    clWaitForEvents(1, &done);
    clReleaseEvent(done);
  }
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
