"""Remembers what source each binary came from. Some drivers give a binary no argument information, and none gives
its struct sizes; programs such as tinygrad run every kernel from a binary that they have just made."""

from functools import cache

from clcheck._shim import lib
from clcheck.hooks.effects import on_success
from clcheck.model.answers import as_numbers
from clcheck.model.call import Call
from clcheck.model.kernels import Program
from clcheck.model.opencl import cl
from clcheck.model.world import BINARY_SIZES, World

REMEMBERED = 1024
LONGEST_BINARY = 64 << 20


@cache
def _makers(world: World) -> dict[tuple[int, bytes], Program]:
    """By the size and the digest of the binary, oldest first."""
    return {}


def _key(call: Call, address: int, size: int) -> tuple[int, bytes]:
    import hashlib  # takes milliseconds, which the program's first call would wait for

    return size, hashlib.sha256(call.trace.thread.read(address, size)).digest()


def _counter(world: World, size: int) -> int:
    """Tells every process of the run, with no question, whether a binary of this size may have been made in it."""
    return world.binaries_made + size % BINARY_SIZES


def remember_binaries(call: Call) -> None:
    """After a query for CL_PROGRAM_BINARIES."""
    program, makers = call.objects["program"].program, _makers(call.world)
    sizes = as_numbers(call.ask_driver("clGetProgramInfo", call["program"], cl.PROGRAM_BINARY_SIZES))
    for address, size in zip(call.trace.array(call["param_value"], len(sizes)), sizes, strict=True):
        if program.readers and address and 0 < size <= LONGEST_BINARY:
            makers[_key(call, int(address), size)] = program
            on_success(call, lib.OP_COUNT, 0, _counter(call.world, size))
    while len(makers) > REMEMBERED:
        del makers[next(iter(makers))]


def program_from_binaries(call: Call) -> Program:
    """After clCreateProgramWithBinary."""
    if not call.trace.compute(lib.OP_COUNTED, 0, _counter(call.world, call.trace.load(call["lengths"]))):
        return Program()
    call.trace.reusable = False
    count, makers = int(call["num_devices"]), _makers(call.world)
    known_sizes = {size for size, _ in makers}
    sizes = list(map(int, call.trace.array(call["lengths"], count)))
    found = {
        makers.get(_key(call, int(address), size)) if size in known_sizes else None
        for address, size in zip(call.trace.array(call["binaries"], count), sizes, strict=True)
    }
    maker = found.pop() if len(found) == 1 else None
    if not maker:
        return Program()
    return Program(
        readers=maker.readers, may_define_constants=maker.may_define_constants, needs_locals=maker.needs_locals
    )
