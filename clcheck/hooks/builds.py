"""Tracks builds, compiles and links."""

import re

from clcheck._shim import lib
from clcheck.hooks.added_option import add_option, can_add_option, repeats_without_option
from clcheck.hooks.effects import after, before, follow_up, result
from clcheck.hooks.programs import program_fields, track_program
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.kernels import Program
from clcheck.model.objects import EDITION
from clcheck.model.opencl import cl
from clcheck.model.sources import import_parsers_ahead
from clcheck.model.world import Tag

# Only guesses, for what to do while the driver builds: import the parsers, or read the source too.
MAY_NEED_READING = re.compile(r"constant|typedef|struct")
CONSTANT_PARAMETER = r"constant\s[\w\s]{0,80}\*[\w\s]{0,80}[,)]"
# An edition starts as the program's ref. This keeps its low half, and leads far from the record's next refs.
NEXT_EDITION = 0x9E3779B1 << 32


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


def _replace_program(call: Call, program: Program) -> None:
    subject = call.objects["program"]
    for offset, value in program_fields(call, subject.handle, program).items():
        call.trace.effect(call.trace.before, lib.OP_STORE, subject.record, value, offset)


def _is_tracked(call: BuildProgram) -> bool:
    return "input_programs" in call or call.objects["program"].kind == "program"


@before(BuildProgram.functions)
def start_build(call: BuildProgram) -> None:
    is_link, trace = "input_programs" in call, call.trace
    if is_link or call.actions & lib.DO_EXPLAINED or call.answer:  # a foreseen refusal is not followed up unasked
        follow_up(call)
    if call.is_blocked or not _is_tracked(call):
        return
    # It counts as built at once, since a callback may create kernels before the call returns.
    program = call.program._replace(built=True, has_added_option=can_add_option(call))
    if _has_passing_headers(program):
        follow_up(call)
    _use_the_wait(program)
    if is_link:
        trace.reusable = False
        call.process.links[trace.thread.identity] = (program, Tag("program", call.context))
    else:
        _replace_program(call, program)
        trace.effect(trace.before, lib.OP_INCREASE, call.objects["program"].record, NEXT_EDITION, EDITION)
    if program.has_added_option:
        add_option(call)


@after("clLinkProgram")
def finish_link(call: BuildProgram) -> None:
    call.trace.reusable = False
    links, identity = call.process.links, call.trace.thread.identity
    if identity not in links:
        return
    program, tag = links.pop(identity)
    if repeats_without_option(call, program):
        links[identity] = program._replace(has_added_option=False), tag
    elif result(call) and not (call["pfn_notify"] and _is_adopted(call)):
        track_program(call, result(call), program._replace(built=not call.status), tag)


@after("cl(Build|Compile)Program")
def finish_build(call: BuildProgram) -> None:
    call.trace.reusable = False
    _ = call.options, call.built_for  # if these cannot be read, the hook before the call has stopped at them too
    if not _is_tracked(call):
        return
    program = call.objects["program"].program
    if repeats_without_option(call, program):
        _replace_program(call, program._replace(has_added_option=False))
    elif call.status in (cl.BUILD_PROGRAM_FAILURE, cl.COMPILE_PROGRAM_FAILURE):
        _replace_program(call, program._replace(built=False))
    elif call.status:  # refused outright
        _replace_program(call, program.earlier or program)
    elif _has_passing_headers(program):
        program.read()


def adopt_linked_program(call: Call) -> bool:
    """A link's callback may use the program before clLinkProgram has returned it."""
    subject, links = call.subject, list(call.process.links.values())
    if not links or not subject or call.function.handles[call.function.subject or ""] != "program":
        return False
    if (subject.kind == "program" and subject.exists) or not subject.handle:
        return False
    call.status, call.trace.reusable = 0, False  # the effects are for now
    # With several links at once there is no telling whose it is, and a wrong source would be worse than none.
    program, tag = links[0] if len(links) == 1 else (Program("link", built=True), Tag("program"))
    track_program(call, subject.handle, program, tag)
    call.actions |= lib.DO_START_OVER
    return True


def _is_adopted(call: Call) -> bool:
    found = call.find(result(call))
    return found.kind == "program" and found.referenced
