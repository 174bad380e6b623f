// This is a warning, since libraries ask and carry on without the times. Asking before the command is complete is a
// note of `api-error`.
#include "example.h"

void bad(void) {
  cl_command_queue timed = clCreateCommandQueue(context, device, 0, NULL);
  cl_event done;
  cl_ulong end;
  clEnqueueMarkerWithWaitList(timed, 0, NULL, &done);
  clWaitForEvents(1, &done);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
}

void good(void) {
  cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_event done;
  cl_ulong end;
  clEnqueueMarkerWithWaitList(timed, 0, NULL, &done);
  clWaitForEvents(1, &done);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
}
