"""Building programs, and getting kernels from them."""

import re
from collections.abc import Iterator

from clcheck.errors import suggestion
from clcheck.model.answers import as_text
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.opencl import cl
from clcheck.rules.api import Problem, rule

LONGEST_LOG = 16384


@rule("build-failed", "warning", on=BuildProgram, refused=True)
def build_failed(call: BuildProgram) -> Iterator[Problem]:
    """A build, compile or link has failed. The finding holds the compiler's log."""
    failed = call.was_refused_with("BUILD_PROGRAM_FAILURE", "COMPILE_PROGRAM_FAILURE", "LINK_PROGRAM_FAILURE")
    if not failed and not call.was_refused_with(
        "INVALID_BUILD_OPTIONS", "INVALID_COMPILER_OPTIONS", "INVALID_LINKER_OPTIONS"
    ):
        return
    options = f" with the options {call.options!r}" if call.options else ""
    yield Problem(
        f"{call.name} has failed{options}" if failed else f"the driver does not take the options {call.options!r}",
        "a program that tries builds on purpose can ignore this rule",
        detail=call.log[:LONGEST_LOG] or None,
    )


def _unfit_for_building(call: BuildProgram) -> Iterator[Problem]:
    if "input_programs" in call:
        inputs = [each.program for each in call.list_named("input_programs")]
        if any(each.origin == "source" and not each.built for each in inputs):
            yield Problem("an input has not been compiled", "call clCompileProgram on it first", "input_programs")
        return
    program = call.objects["program"]
    if program.has_children:
        yield Problem("the program still has kernels", "release them before building it again", "program")
    elif program.program.origin == "link" or (program.program.origin, call.name) == ("binary", "clCompileProgram"):
        message = f"the program comes from a {program.program.origin}, and has no source"
        yield Problem(message, "create it from source or IL, or use it as it is", "program")


def _build_has_failed(call: Call) -> bool:
    devices = call.context_devices if "program" in call else ()
    questions = ((call["program"], each.handle, cl.PROGRAM_BUILD_STATUS) for each in devices)
    return any(call.ask_number("clGetProgramBuildInfo", *each, signed=True) == cl.BUILD_ERROR for each in questions)


@rule("program-state", refused=True)
def program_state(call: Call) -> Iterator[Problem]:
    """A program is used before it has been built, or is built while it has kernels or no source."""
    if call.was_refused_with("INVALID_PROGRAM_EXECUTABLE") and not call.name.startswith("clGet"):
        where = f" for {call.devices[0].name}" if "command_queue" in call else ""
        hint = "call clBuildProgram first, and check its result"
        level = "note" if _build_has_failed(call) else None  # which was the finding
        yield Problem(f"the program has no successful build{where}", hint, level=level)
    elif call.was_refused_with("INVALID_OPERATION") and isinstance(call, BuildProgram):
        yield from _unfit_for_building(call)


@rule("kernel-name", "warning", refused=True)
def kernel_name(call: Call) -> Iterator[Problem]:
    """The program has no kernel of this name. A warning, since libraries look for optional kernels in this way."""
    if call.name == "clCreateKernel" and call.was_refused_with("INVALID_KERNEL_NAME"):
        name = call.text("kernel_name") or ""
        known = as_text(call.ask_driver("clGetProgramInfo", call["program"], cl.PROGRAM_KERNEL_NAMES)).split(";")
        hint = f"its kernels are: {', '.join(known[:20]) or 'none'}{suggestion(name, known)}"
        # C reserves these names. A binding such as pyopencl tries its own private attributes as kernels.
        level = "note" if re.match("_[a-z_]", name) else None
        yield Problem(f"the program has no kernel {name!r}", hint, "kernel_name", level=level, variant=name)
