/* The entry points that get a stub: all in the system's headers, and extensions that older headers lack. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#ifndef CL_VERSION_3_0
#error "the OpenCL headers are older than 3.0"
#endif

#ifndef cl_ext_buffer_device_address
extern cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint arg_index, cl_ulong arg_value);
#endif

#ifndef CL_DEVICE_MAX_WORK_ITEM_SIZES
#define CL_DEVICE_MAX_WORK_ITEM_SIZES 0x1005
#endif
