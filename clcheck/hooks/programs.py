"""Tracks programs and their sources."""

from clcheck._shim import lib
from clcheck.hooks.binaries import program_from_binaries, remember_binaries
from clcheck.hooks.effects import after, before, create, follow_up, on_success, result
from clcheck.model.call import LONGEST_LIST, Call
from clcheck.model.kernels import Program
from clcheck.model.objects import EDITION, NUMBER, REF, TRAITS
from clcheck.model.opencl import cl
from clcheck.model.trace import PAGE
from clcheck.model.world import Tag

LONGEST_SOURCE = 64 << 20
MOST_SHARED = 1024


def _forget_dead_programs(call: Call) -> None:
    """Looks at two for each that is added, so memory follows the programs that are alive."""
    programs = call.process.programs
    for _ in range(min(2, len(programs) - 16)):  # the latest may not have their records yet
        number = programs.pop(handle := next(iter(programs)))
        found = call.find(handle)
        is_alive = found.kind == "program" and found.exists and found.field(NUMBER) == number
        if not is_alive or programs.setdefault(handle, number) != number:  # an errand lets other questions in
            del call.world.programs[number]


def _number_program(call: Call, handle: int, program: Program) -> int:
    """Programs with no source share a number by value, so that clearances can create and build them."""
    world, programs, shared = call.world, call.process.programs, call.world.shared_programs
    if program.source is None and not program.readers and (program in shared or len(shared) < MOST_SHARED):
        world.programs[shared.setdefault(program, next(world.program_numbers))] = program
        return shared[program]
    call.trace.reusable = False
    if replaced := programs.pop(int(handle), None):  # by a rebuild, or because the driver has reused the address
        del world.programs[replaced]
    else:
        _forget_dead_programs(call)
    number = programs[int(handle)] = next(world.program_numbers)
    world.programs[number] = program
    return number


def program_fields(call: Call, handle: int, program: Program) -> dict[int, int]:
    return {NUMBER: _number_program(call, handle, program), TRAITS: call.world.traits.number(program.traits)}


def track_program(call: Call, handle: int, program: Program, tag: Tag) -> None:
    parent = call.subject if call.subject and call.subject.kind == "context" else None
    record = create(call, handle, tag, parent, program_fields(call, handle, program))
    # A record whose release went unseen is taken over as it is, and has to go on from its edition.
    is_new = on_success(call, lib.OP_EQUAL, on_success(call, lib.OP_LOAD, record, offset=EDITION), 0)
    first = on_success(call, lib.OP_MULTIPLY, on_success(call, lib.OP_LOAD, record, offset=REF), is_new)
    on_success(call, lib.OP_INCREASE, record, first, EDITION)


def _read_string(call: Call, address: int, most: int) -> bytes:
    """A long one is worth an errand for its length. The driver has accepted it, so it has an end."""
    start = call.trace.text(address, min(most, PAGE))
    if len(start) < min(most, PAGE):
        return start
    return call.trace.thread.read(int(address), min(most, call.trace.thread.evaluate(lib.OP_LENGTH, int(address), 0)))


def _read_source(call: Call) -> str | None:
    call.trace.reusable = False
    count = int(call["count"])
    lengths = call.trace.array(call["lengths"], count) if call["lengths"] else (0,) * count
    parts, left = [], LONGEST_SOURCE if count <= 16 * LONGEST_LIST else 0
    for address, length in zip(call.trace.array(call["strings"], count), map(int, lengths), strict=True):
        if left <= length:
            call.world.note_unchecked(f"the source of a program, which is longer than {LONGEST_SOURCE:,} bytes")
            return None
        parts.append(call.trace.thread.read(int(address), length) if length else _read_string(call, address, left))
        left -= len(parts[-1])
    return b"".join(parts).decode(errors="replace")


@before("clCreateProgramWith.*")
def await_program(call: Call) -> None:
    follow_up(call)


@after("clCreateProgramWith.*")
def track_new_program(call: Call) -> None:
    if call.status:
        return
    if call.name.endswith("Source"):
        program = Program("source", _read_source(call))
    elif call.name.endswith("Binary"):
        program = program_from_binaries(call)
    elif call.name.endswith("BuiltInKernels"):
        program = Program("built-in program", built=True)
    else:
        program = Program("IL")
    track_program(call, result(call), program, Tag("program", call.context))


def _gets_binaries(call: Call) -> bool:
    return call["param_name"] == cl.PROGRAM_BINARIES and not call.bad_handles and bool(call["param_value"])


@before("clGetProgramInfo")
def await_binaries(call: Call) -> None:
    if _gets_binaries(call):
        follow_up(call)


@after("clGetProgramInfo")
def track_binaries(call: Call) -> None:
    if not call.status and _gets_binaries(call):
        call.trace.reusable = False
        remember_binaries(call)
