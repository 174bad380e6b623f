"""Spares a program with many kernels a question for each.

The shim keeps a note under each build and kernel name. Its high half is the name's counters, and its low half picks
the clearances for creating that kernel:

    0       nothing is known, so it is a question
    even    a guess, shared by the kernels of which the source says the same. Its clearances put the checker's queries
            to the driver again, and hold for any of those kernels that gets the same answers
    odd     a signature, once a kernel of that name has been created
"""

from clcheck._shim import lib
from clcheck.hooks.effects import as_text
from clcheck.model.call import Call
from clcheck.model.kernels import Program, Signature
from clcheck.model.objects import NUMBER, Object
from clcheck.model.opencl import cl
from clcheck.model.world import World

ASKED_SINGLY = 3  # most programs use no more, however many they have


def _note(counters: int, detail: int) -> int:
    return counters * 2**32 + detail


def note_of_signature(world: World, signature: Signature, counters: int) -> int:
    return _note(counters, 2 * world.signatures.number(signature) + 1)


def noted_signature(call: Call) -> Signature | None:
    return call.world.signatures.values[call.detail // 2] if call.detail % 2 else None


def noted_counters(call: Call) -> int:
    return call.trace.field(call.register(lib.REG_NOTE), 4, 4)


def _guess(world: World, program: Program, name: str, from_source: bool) -> int:
    said = tuple(info.about(name) for info in program.read()) if from_source else None
    return program.guesses.setdefault(said, next(world.even_numbers))


def was_guessed(call: Call, program: Program, name: str, from_source: bool) -> bool:
    """Whether all that the kernel's description takes from the source holds for every kernel with its note."""
    return bool(call.detail) and (not from_source or call.detail == _guess(call.world, program, name, from_source))


def guess_others(call: Call, built: Object, from_source: bool) -> None:
    """Gives every kernel of the program a guess: once, and again if the source turns out to matter."""
    world, program, number = call.world, built.program, int(built.field(NUMBER))
    program.questions += 1
    if program.questions <= ASKED_SINGLY or (call.process, number, from_source) in program.listings:
        return
    program.listings |= {(call.process, number, from_source), (call.process, number, False)}
    names = as_text(call.ask_driver("clGetProgramInfo", built.handle, cl.PROGRAM_KERNEL_NAMES)).split(";")
    if world.has_room_for_kernels(len(names)):
        notes = {
            name.encode(): _note(world.counters_of_kernel(name), _guess(world, program, name, from_source))
            for name in names
        }
        call.trace.thread.take_notes(number, notes)
