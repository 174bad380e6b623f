"""Calls that need an optional feature."""

import re
from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.opencl import CONSTANTS, cl
from clcheck.rules.api import Problem, rule

ANY = -1
# By the pattern of the functions that need it: the feature, the query for it, and the bits that it sets in the answer.
FEATURES = {
    "clSVMAlloc|clEnqueueSVM(?!.*ARM).*|clSetKernel(ArgSVMPointer|ExecInfo)": ("SVM", "SVM_CAPABILITIES", ANY),
    "clCreateImage.*|clCreateSampler.*|clEnqueue.*Image.*": ("images", "IMAGE_SUPPORT", ANY),
    "clCreatePipe": ("pipes", "MAX_PIPE_ARGS", ANY),
    "clCreateProgramWithIL|clSetProgramSpecializationConstant": ("programs from IL", "IL_VERSION", ANY),
    "clEnqueueNativeKernel": ("native kernels", "EXECUTION_CAPABILITIES", cl.EXEC_NATIVE_KERNEL),
    "clSetDefaultDeviceCommandQueue": ("queues on the device", "MAX_ON_DEVICE_QUEUES", ANY),
    "clGetKernelSubGroupInfo": ("sub-groups", "MAX_NUM_SUB_GROUPS", ANY),
    "cl(Build|Compile)Program": ("a compiler", "COMPILER_AVAILABLE", ANY),
    "clLinkProgram": ("a linker", "LINKER_AVAILABLE", ANY),
}
SVM_FLAGS = {
    cl.MEM_SVM_FINE_GRAIN_BUFFER: ("fine-grained SVM", "SVM_CAPABILITIES", cl.DEVICE_SVM_FINE_GRAIN_BUFFER),
    cl.MEM_SVM_ATOMICS: ("SVM atomics", "SVM_CAPABILITIES", cl.DEVICE_SVM_ATOMICS),
}


def _needs(call: Call) -> list[tuple[str, str, int]]:
    needs = [need for functions, need in FEATURES.items() if re.fullmatch(functions, call.name)]
    if call.name == "clSVMAlloc":  # it has no error code
        return needs + [need for flag, need in SVM_FLAGS.items() if call["flags"] & flag]
    return needs if call.was_refused_with("INVALID_OPERATION", "COMPILER_NOT_AVAILABLE", "LINKER_NOT_AVAILABLE") else []


@rule("missing-feature", "warning", refused=True)
def missing_feature(call: Call) -> Iterator[Problem]:
    """A call needs an optional feature that the device lacks, such as SVM, images, pipes or programs from IL."""
    devices = call.context_devices
    if "command_queue" in call.objects:
        devices = (call.objects["command_queue"].tag.about,)
    for feature, query, bits in _needs(call) if devices else ():
        answers = (call.ask_number("clGetDeviceInfo", each.handle, CONSTANTS[f"DEVICE_{query}"]) for each in devices)
        if not any(answer & bits for answer in answers):
            message = f"{call.name} needs {feature}, which {devices[0].profile.name} does not have"
            level = "note" if call.name.startswith("clGet") else None
            yield Problem(message, f"ask for CL_DEVICE_{query} first", level=level)
            return
