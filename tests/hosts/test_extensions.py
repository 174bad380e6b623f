"""Entry points that only clGetExtensionFunctionAddressForPlatform gives, on the drivers in CLCHECK_TEST_ICDS."""

import pytest
from harness import check, compile_main

# Not every version of the headers has these functions, and all their parameters are words.
COMMON = r"""
static long (*extension(const char *name))(long, long, long, long, long, long, long, long, long, long, long, long) {
  void *found = clGetExtensionFunctionAddressForPlatform(platform, name);
  need(found != NULL, name);
  return found;
}
#define CALL(name, ...) PADDED(extension(#name), __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define PADDED(f, a, b, c, d, e, g, h, i, j, k, l, m, ...) \
  f((long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(g), (long)(h), (long)(i), (long)(j), (long)(k), l, m)
#define OK(call) need((cl_int)(call) == CL_SUCCESS, #call)
#define SOURCE "kernel void k(global int *out, constant int *table) { out[0] = table[0]; }"
"""


def run_main(folder, extensions, wanted, body):
    if wanted not in extensions:
        pytest.skip(f"this driver lacks {wanted}")
    run = check(folder, compile_main(folder, body, before=COMMON), "--on-violation=block")
    assert (run.status, run.summary["unchecked"]) == (1, []), run.stderr
    return run


def by_line(run):
    return [(each["stack"][-1]["line"], each["rule"]) for each in run.findings]


def test_unified_shared_memory(tmp_path, newer_driver):
    body = """\
    cl_kernel k = kernel_from(SOURCE); size_t over = device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) + 256;
    long out = CALL(clSharedMemAllocINTEL, context, device, 0, 64), small = CALL(clHostMemAllocINTEL, context, 0, 64);
    *(int *)small = 7; OK(CALL(clSetKernelArgMemPointerINTEL, k, 0, out));
    OK(CALL(clSetKernelArgMemPointerINTEL, k, 1, small)); OK(launch(k, 1, 1)); clFinish(queue);
    printf("%d", *(int *)out); long large = CALL(clDeviceMemAllocINTEL, context, device, 0, over);
    CALL(clSetKernelArgMemPointerINTEL, k, 1, large);
    CALL(clSetKernelArgMemPointerINTEL, k, 1, CALL(clHostMemAllocINTEL, context, 0, over));
    CALL(clSetKernelArgMemPointerINTEL, k, 1, CALL(clSharedMemAllocINTEL, context, device, 0, over));
    OK(CALL(clSetKernelArgMemPointerINTEL, k, 1, large + 128));
    OK(CALL(clSetKernelArgMemPointerINTEL, k, 1, large + 256));
    cl_event done; OK(CALL(clEnqueueMemcpyINTEL, queue, 0, large, small, 64, 0, 0, &done));
    OK(clWaitForEvents(1, &done)); OK(clReleaseEvent(done));
    CALL(clEnqueueMemcpyINTEL, queue, 1, large, small, 65);
    OK(CALL(clMemBlockingFreeINTEL, context, large));
    launch(k, 1, 1);
    OK(CALL(clMemFreeINTEL, context, small));
    """
    run = run_main(tmp_path, newer_driver, "cl_intel_unified_shared_memory", body)
    assert run.stdout == "7"
    assert by_line(run) == [
        *((line, "constant-svm-size") for line in (6, 7, 8)),
        (9, "constant-svm-tail"),
        (13, "transfer-range"),
        (15, "arg-released"),
    ]


def test_device_pointers(tmp_path, newer_driver):
    body = """\
    cl_kernel k = kernel_from(SOURCE); enum { PRIVATE_ADDRESS = 0x5000, ADDRESS = 0x5001 }; cl_ulong address;
    cl_mem out = clCreateBufferWithProperties(context, (cl_mem_properties[]){PRIVATE_ADDRESS, 1, 0}, 0, 64, 0, 0);
    OK(clGetMemObjectInfo(out, ADDRESS, sizeof address, &address, NULL)); set_buffer(k, 1, buffer_of(4));
    OK(CALL(clSetKernelArgDevicePointerEXT, k, 0, address + 4)); OK(launch(k, 1, 1)); OK(clFinish(queue));
    CALL(clSetKernelArgDevicePointerEXT, k, 1, address);
    CALL(clSetKernelArgDevicePointerEXT, k, 2, address);
    """
    run = run_main(tmp_path, newer_driver, "cl_ext_buffer_device_address", body)
    assert by_line(run) == [(5, "arg-kind"), (6, "arg-index")]


def test_command_buffers(tmp_path, newer_driver):
    body = """\
    cl_kernel k = kernel_from(SOURCE); size_t one = 1, three = 3, ten = 10; cl_event done;
    long commands = CALL(clCreateCommandBufferKHR, 1, &queue); set_buffer(k, 0, buffer_of(4));
    CALL(clCommandNDRangeKernelKHR, commands, 0, 0, k, 1, 0, &one, &one);
    set_buffer(k, 1, buffer_of(4));
    CALL(clCommandNDRangeKernelKHR, commands, 0, 0, k, 1, 0, &ten, &three);
    OK(CALL(clCommandNDRangeKernelKHR, commands, 0, 0, k, 1, 0, &one, &one));
    OK(CALL(clFinalizeCommandBufferKHR, commands)); OK(CALL(clEnqueueCommandBufferKHR, 0, 0, commands, 0, 0, &done));
    OK(clWaitForEvents(1, &done)); OK(clReleaseEvent(done)); OK(CALL(clReleaseCommandBufferKHR, commands));
    CALL(clEnqueueCommandBufferKHR, 0, 0, commands);
    """
    run = run_main(tmp_path, newer_driver, "cl_khr_command_buffer", body)
    assert by_line(run) == [(3, "arg-unset"), (5, "work-group-uniform"), (9, "use-after-release")]
    assert run.summary["launches"] == 3


def test_an_entry_point_without_a_stub_is_named(tmp_path, newer_driver):
    if "cl_khr_command_buffer" not in newer_driver:
        pytest.skip("this driver lacks cl_khr_command_buffer")
    run = check(tmp_path, compile_main(tmp_path, 'extension("clCommandCopyBufferKHR");', before=COMMON))
    (sentence,) = run.summary["unchecked"]
    assert "clCommandCopyBufferKHR" in sentence
