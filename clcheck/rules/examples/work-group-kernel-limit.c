// A kernel that needs many registers gets a lower limit than its device. Only the device's own compiler knows it, so
// the rule does not apply to targets, and never fires on PoCL's CPU device. NVIDIA's driver runs groups over the
// limit that it reports, so there the finding comes only after a refusal.
#include "example.h"

static const char *source = "kernel void idle(void) {}";

void bad(void) {
  cl_kernel kernel = kernel_from(source);
  size_t local;
  clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof local, &local, NULL);
  launch(kernel, 4 * local, local);
}

void good(void) {
  cl_kernel kernel = kernel_from(source);
  size_t local;
  clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof local, &local, NULL);
  launch(kernel, 4 * local, local);
}
