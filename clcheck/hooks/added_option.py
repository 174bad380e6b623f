"""Has the driver keep argument information, without the program noticing."""

import os
import struct

from clcheck._shim import lib
from clcheck.hooks.effects import before
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.declarations import can_tell_of_kernels
from clcheck.model.kernels import Program
from clcheck.model.numbers import shown
from clcheck.model.opencl import cl
from clcheck.model.trace import digest_of_text

ARG_INFO = "-cl-kernel-arg-info"
OPTION_REFUSALS = (cl.INVALID_BUILD_OPTIONS, cl.INVALID_COMPILER_OPTIONS, cl.INVALID_LINKER_OPTIONS)
# With the option, NVIDIA's compiler gives its assembler code that does not parse for a kernel with no parameters.
ASSEMBLER = "ptxas"


def _may_upset_assembler(call: BuildProgram) -> bool:
    if not call.program.source or all(each.vendor != "NVIDIA" for each in call.devices):
        return False
    infos = call.program.read()
    return not infos or not all(all(each.kernels.values()) for each in infos)


def can_add_option(call: BuildProgram) -> bool:
    """A call that the option spoils is repeated without it. That would call a callback twice, and a compile's fault
    shows only in its link."""
    if ARG_INFO in call.options.split() or not can_tell_of_kernels(call.built_for):
        return False
    if "input_programs" in call:
        return not call["pfn_notify"] and "-create-library" not in call.options
    return (call.name == "clBuildProgram" and not call["pfn_notify"]) or not _may_upset_assembler(call)


def _copy_in_program(call: Call, text: bytes) -> int:
    """The address of a C string. A clearance needs one that outlasts this call."""
    trace = call.trace
    if not trace.reusable:
        return trace.thread.keep(text + b"\0")
    key = digest_of_text(text)
    trace.thread.take_notes(lib.REF_NO_OBJECT, {key: text + b"\0"})
    return shown(trace.compute(lib.OP_NOTE, lib.REF_NO_OBJECT, key)) + 8


def add_option(call: BuildProgram) -> None:
    trace, options = call.trace, os.fsencode(f"{call.options} {ARG_INFO}" if call.options else ARG_INFO)
    trace.set_register(trace.before, lib.REG_REPLACED, call["options"] or 1)
    trace.set_register(trace.before, call.positions["options"], _copy_in_program(call, options))


def repeats_without_option(call: BuildProgram, program: Program) -> bool:
    if not program.has_added_option or call["pfn_notify"]:
        return False
    if call.status not in OPTION_REFUSALS and not (call.status == cl.BUILD_PROGRAM_FAILURE and ASSEMBLER in call.log):
        return False
    call.trace.set_register(call.trace.before, call.positions["options"], call.passed_options)
    call.trace.set_register(call.trace.before, lib.REG_REPLACED, 0)
    call.actions |= lib.DO_REPEAT
    return True


@before("clGetProgramBuildInfo")
def hide_added_option(call: Call) -> None:
    if call["param_name"] != cl.PROGRAM_BUILD_OPTIONS or call.bad_handles:
        return
    call.trace.reusable = False
    if not call.objects["program"].program.has_added_option:
        return
    options = call.ask_driver(call.name, call["program"], call["device"], cl.PROGRAM_BUILD_OPTIONS)
    if options is None:
        return
    start, found, end = options.rpartition(ARG_INFO.encode())
    if found:
        options = start.removesuffix(b" ") + (end if start else end.removeprefix(b" "))
    call.actions |= lib.DO_SKIP
    if call["param_value"] and call["param_value_size"] < len(options):
        call.answer = cl.INVALID_VALUE
        return
    if call["param_value"]:
        call.trace.thread.write(int(call["param_value"]), options)
    if call["param_value_size_ret"]:
        call.trace.thread.write(int(call["param_value_size_ret"]), struct.pack("N", len(options)))
