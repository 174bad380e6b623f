// A user event is completed once, with `CL_COMPLETE` or with a negative number for a failure.
#include "example.h"

void bad(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  clSetUserEventStatus(gate, CL_RUNNING);
}

void good(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
}
