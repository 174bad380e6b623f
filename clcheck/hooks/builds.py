"""Tracks builds, and has the driver keep argument information without the program noticing."""

import os
import re
import struct

from clcheck._shim import lib
from clcheck.hooks.effects import after, before, follow_up, result
from clcheck.hooks.programs import number_program, track_program
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.kernels import Program
from clcheck.model.objects import NUMBER
from clcheck.model.opencl import cl
from clcheck.model.sources import import_parsers_ahead
from clcheck.model.world import Tag

# Only guesses, for what to do while the driver builds: import the parsers, or read the source too.
MAY_NEED_READING = re.compile(r"constant|typedef|struct")
CONSTANT_PARAMETER = r"constant\s[\w\s]{0,80}\*[\w\s]{0,80}[,)]"
ARG_INFO = "-cl-kernel-arg-info"
OPTION_REFUSALS = (cl.INVALID_BUILD_OPTIONS, cl.INVALID_COMPILER_OPTIONS, cl.INVALID_LINKER_OPTIONS)


def _has_passing_headers(program: Program) -> bool:
    """A generated header may be gone, or changed, by the time that a kernel is made."""
    return program.may_define_constants and bool(re.search(r"#\s*include", program.source or ""))


def _use_the_wait(program: Program) -> None:
    if not program.source:
        return
    if program.needs_locals or re.search(CONSTANT_PARAMETER, program.source):
        for reader in program.readers:
            reader.read_ahead()
    elif MAY_NEED_READING.search(program.source):
        import_parsers_ahead()


@before(BuildProgram.functions)
def add_argument_information(call: BuildProgram) -> None:
    is_link = "input_programs" in call
    call.process.builds.pop(call.trace.thread.identity, None)  # of an earlier build, which has succeeded
    if is_link or call.actions & lib.DO_EXPLAINED or call.answer:  # a foreseen refusal is not followed up unasked
        follow_up(call)
    if call.is_blocked or (not is_link and call.objects["program"].kind != "program"):
        return
    program, trace = call.program, call.trace
    if _has_passing_headers(program):
        follow_up(call)
    # A refused link is tried again without the option, which would call a callback twice.
    program.has_added_option = (
        ARG_INFO not in call.options.split()
        and not (is_link and (call["pfn_notify"] or "-create-library" in call.options))
        and all((device.profile.version or (1, 2)) >= (1, 2) for device in call.built_for)
    )
    _use_the_wait(program)
    program.built = True  # a callback may create kernels before the call returns
    if program.has_added_option:
        options = os.fsencode(f"{call.options} {ARG_INFO}" if call.options else ARG_INFO)
        trace.set_register(trace.before, lib.REG_REPLACED, call["options"] or 1)
        trace.set_register(trace.before, call.positions["options"], trace.thread.keep(options + b"\0"))
    if is_link:
        call.process.links[trace.thread.identity] = (program, Tag("program", call.context))
    else:
        subject = call.objects["program"]
        call.process.builds[trace.thread.identity] = subject.program
        trace.effect(trace.before, lib.OP_STORE, subject.record, number_program(call, subject.handle, program), NUMBER)


@after(BuildProgram.functions)
def finish_build(call: BuildProgram) -> None:
    trace, process = call.trace, call.process
    trace.reusable = False
    is_link = "input_programs" in call
    if trace.thread.identity not in (process.links if is_link else process.builds):
        return
    program = process.links[trace.thread.identity][0] if is_link else call.objects["program"].program
    if call.status in OPTION_REFUSALS and program.has_added_option and not call["pfn_notify"]:
        program.has_added_option = False
        trace.set_register(trace.before, call.positions["options"], call.passed_options)
        trace.set_register(trace.before, lib.REG_REPLACED, 0)
        call.actions |= lib.DO_REPEAT
    elif is_link:
        _, tag = process.links.pop(trace.thread.identity)
        program.built = not call.status
        if result(call) and not (call["pfn_notify"] and _is_adopted(call)):
            track_program(call, result(call), program, tag)
    else:
        old = process.builds.pop(trace.thread.identity)
        if call.status in (cl.BUILD_PROGRAM_FAILURE, cl.COMPILE_PROGRAM_FAILURE):
            program.built = False
        elif call.status:  # refused outright, so the earlier build stands
            vars(program).update(vars(old))
        elif _has_passing_headers(program):
            program.read()


def adopt_linked_program(call: Call) -> bool:
    """A link's callback may use the program before clLinkProgram has returned it."""
    subject, links = call.subject, list(call.process.links.values())
    if not links or not subject or call.function.handles[call.function.subject or ""] != "program":
        return False
    if (subject.kind == "program" and subject.exists) or not subject.handle:
        return False
    call.status = 0  # the effects are for now
    # With several links at once there is no telling whose it is, and a wrong source would be worse than none.
    program, tag = links[0] if len(links) == 1 else (Program("link", built=True), Tag("program"))
    track_program(call, subject.handle, program, tag)
    call.actions |= lib.DO_START_OVER
    return True


def _is_adopted(call: Call) -> bool:
    found = call.find(result(call))
    return found.kind == "program" and found.referenced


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
