// The finding has the function, the arguments as passed, the name of the code, and the stack. Asking for a type of
// device that the machine lacks, or for a query that the driver does not have, is probing.
#include "example.h"

void bad(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clSetUserEventStatus(gate, CL_COMPLETE);
}

void good(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
}
