// A handle is dead to the host once its releases equal its retains plus one. Drivers crash on a dead handle, or take
// it for a newer object at the same address. The finding shows where the object was created and released.
//
// It is legal to release a buffer that queued commands still use, to release a parent before its sub-buffers, to
// query an event in its own callback, and to use a handle from a query for as long as a child keeps its object
// alive.
#include "example.h"

void bad(void) {
  cl_event done;
  clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
  clReleaseEvent(done);
  clWaitForEvents(1, &done);
}

void good(void) {
  cl_event done;
  clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
  clWaitForEvents(1, &done);
  clReleaseEvent(done);
}
