"""The program that the doctor examines. It runs as a script in a process of its own, since drivers crash and hang.

    patient.py driver LIBRARY           loads it
    patient.py loader ROUTE             lists the platforms that the route reaches
    patient.py fault ROUTE PLATFORM     launches a kernel once, and sets an argument that it does not have
    patient.py sound ROUTE PLATFORM     the same without the fault

The last line of its output is its answer, in JSON.
"""

import contextlib
import ctypes
import json
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any

LOADER = "libOpenCL.so.1"
SOURCE = "kernel void doctor(global int *out) { out[0] = 1; }"
NO_SUCH_ARGUMENT = 1
POINTER_SETTERS = {
    "cl_intel_unified_shared_memory": "clSetKernelArgMemPointerINTEL",
    "cl_ext_buffer_device_address": "clSetKernelArgDevicePointerEXT",
}
PLATFORM_NAME, PLATFORM_VERSION, DEVICE_NAME, DEVICE_EXTENSIONS = 0x902, 0x901, 0x102B, 0x1030
ALL_DEVICES, READ_WRITE = 0xFFFFFFFF, 1
MOST_PLATFORMS = 64


class Library:
    """OpenCL through ctypes."""

    def __init__(self, route: str) -> None:
        if route == "linked":  # the global symbols are the ones that a linked program is bound to
            ctypes.CDLL(LOADER, ctypes.RTLD_GLOBAL)
        self.symbols = ctypes.CDLL(None if route == "linked" else LOADER)

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.symbols[name](*arguments):
            raise RuntimeError(f"{name} returned {status}")

    def get(self, name: str, *arguments: Any) -> c_void_p:
        function = self.symbols[name]
        function.restype = c_void_p
        if not (result := function(*arguments)):
            raise RuntimeError(f"{name} returned NULL")
        return c_void_p(result)

    def text(self, name: str, handle: c_void_p, query: int) -> str:
        answer = ctypes.create_string_buffer(1 << 16)
        self.call(name, handle, query, c_size_t(len(answer)), answer, None)
        return answer.value.decode(errors="replace").strip()

    def platforms(self) -> list[c_void_p]:
        handles, count = (c_void_p * MOST_PLATFORMS)(), c_uint()
        self.symbols.clGetPlatformIDs(MOST_PLATFORMS, handles, byref(count))  # with no driver it fails
        return [c_void_p(each) for each in handles[: count.value]]

    def device(self, platform: c_void_p) -> c_void_p:
        device = c_void_p()
        self.symbols.clGetDeviceIDs(platform, ctypes.c_uint64(ALL_DEVICES), 1, byref(device), None)
        return device

    def pointer_setter(self, device: c_void_p) -> str | None:
        extensions = self.text("clGetDeviceInfo", device, DEVICE_EXTENSIONS).split()
        return next((setter for extension, setter in POINTER_SETTERS.items() if extension in extensions), None)


def _describe_platforms() -> list[dict[str, Any]]:
    library = Library("dlsym")
    return [
        {
            "name": library.text("clGetPlatformInfo", platform, PLATFORM_NAME),
            "version": library.text("clGetPlatformInfo", platform, PLATFORM_VERSION),
            "device": library.text("clGetDeviceInfo", device, DEVICE_NAME) if device else None,
            "setter": library.pointer_setter(device) if device else None,
        }
        for platform in library.platforms()
        for device in [library.device(platform)]
    ]


def _describe_pyopencl_platforms() -> list[dict[str, Any]]:
    import pyopencl as cl

    platforms = []
    with contextlib.suppress(cl.Error):  # no driver
        for platform in cl.get_platforms():
            platforms.append({"name": platform.name.strip(), "version": platform.version.strip()})
            with contextlib.suppress(cl.Error, IndexError):  # no device
                platforms[-1]["device"] = platform.get_devices()[0].name.strip()
    return platforms


def _describe_loader(route: str) -> dict[str, Any]:
    platforms = _describe_pyopencl_platforms() if route == "pyopencl" else _describe_platforms()
    with open("/proc/self/maps", errors="replace") as file:
        paths = [line[line.index("/") :].strip() for line in file if "/libOpenCL" in line]
    # A driver may bring a second loader; the one that came first has the highest address.
    return {"path": paths[-1] if paths else LOADER, "platforms": platforms}


def _work(route: str, index: int, faulty: bool) -> None:
    library = Library(route)
    platform = library.platforms()[index]
    device, one = library.device(platform), c_size_t(1)
    context = library.get("clCreateContext", None, 1, byref(device), None, None, None)
    queue = library.get("clCreateCommandQueue", context, device, ctypes.c_uint64(0), None)
    program = library.get("clCreateProgramWithSource", context, 1, byref(c_char_p(SOURCE.encode())), None, None)
    library.call("clBuildProgram", program, 0, None, b"", None, None)
    kernel = library.get("clCreateKernel", program, b"doctor", None)
    out = library.get("clCreateBuffer", context, ctypes.c_uint64(READ_WRITE), c_size_t(4), None, None)
    library.call("clSetKernelArg", kernel, 0, c_size_t(ctypes.sizeof(out)), byref(out))
    library.call("clEnqueueNDRangeKernel", queue, kernel, 1, None, byref(one), byref(one), 0, None, None)
    library.call("clFinish", queue)
    if route == "extension":
        name = library.pointer_setter(device) or ""
        address = library.get("clGetExtensionFunctionAddressForPlatform", platform, name.encode()).value or 0
        if faulty:
            ctypes.CFUNCTYPE(c_int, c_void_p, c_uint, c_void_p)(address)(kernel, NO_SUCH_ARGUMENT, None)
    elif faulty:
        library.symbols.clSetKernelArg(kernel, NO_SUCH_ARGUMENT, c_size_t(ctypes.sizeof(out)), byref(out))


def _work_with_pyopencl(index: int, faulty: bool) -> None:
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[index].get_devices()[:1])
    kernel = cl.Kernel(cl.Program(context, SOURCE).build(cache_dir=False), "doctor")  # type: ignore[arg-type]
    out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
    kernel.set_arg(0, out)
    cl.enqueue_nd_range_kernel(cl.CommandQueue(context), kernel, (1,), (1,)).wait()
    if faulty:
        with contextlib.suppress(cl.Error):
            kernel.set_arg(NO_SUCH_ARGUMENT, out)


def _answer(task: str, subject: str, platform: str = "0") -> dict[str, Any]:
    if task == "loader":
        return _describe_loader(subject)
    if task == "driver":
        ctypes.CDLL(subject)
    elif subject == "pyopencl":
        _work_with_pyopencl(int(platform), task == "fault")
    else:
        _work(subject, int(platform), task == "fault")
    return {}


if __name__ == "__main__":
    del sys.path[0]  # its neighbours are not meant to hide other modules
    try:
        answer = _answer(*sys.argv[1:])
    except Exception as error:
        answer = {"error": str(error)}
    print(f"\n{json.dumps({'answer': answer})}")
