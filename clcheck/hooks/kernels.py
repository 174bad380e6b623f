"""Tracks kernel objects, and the arguments now set on each."""

from clcheck._shim import lib
from clcheck.hooks.effects import after, before, create, follow_up, listed_results, result, store, store_extra
from clcheck.hooks.functions import describe_function
from clcheck.model.arguments import SetArgument
from clcheck.model.call import Call
from clcheck.model.kernels import KernelFunction
from clcheck.model.numbers import shown
from clcheck.model.objects import (
    ARGUMENT_BYTES,
    ARGUMENT_REF,
    ARGUMENT_STRIDE,
    COUNTERS,
    EXTRA,
    NUMBER,
    REF,
    REFUSED,
    Object,
)
from clcheck.model.world import Tag


def _track(call: Call, handle: int, function: KernelFunction, parent: Object, words: list[int] | None = None) -> None:
    world = call.world
    use = world.kernel_use(function.name)
    use.shapes.setdefault(function.shape)
    fields = {NUMBER: world.functions.number(function), COUNTERS: use.counters}
    record = create(call, handle, Tag("kernel", call.context, function.shape), parent, fields)
    store_extra(call, record, words or [0, 0] * len(function.shape.parameters))


@before("clCreateKernel|clCreateKernelsInProgram")
def await_kernels(call: Call) -> None:
    follow_up(call)


@after("clCreateKernel")
def track_named_kernel(call: Call) -> None:
    """Its clearance is kept under the program and the name, so it serves every kernel of that function."""
    if not call.status:
        program = call.objects["program"]
        call.trace.reusable &= program.kind == "program"
        _track(call, result(call), describe_function(call, shown(result(call)), program.program), program)


@after("clCreateKernelsInProgram")
def track_listed_kernels(call: Call) -> None:
    program = call.objects["program"]
    for handle in listed_results(call):
        call.trace.reusable = False
        _track(call, handle, describe_function(call, int(handle), program.program), program)


@before("clCloneKernel")
def track_clone(call: Call) -> None:
    if source := call.kernel:
        count = 2 * len(source.shape.parameters)
        words = [call.trace.field(source.field(EXTRA), 8 * index) for index in range(count)]
        _track(call, result(call), source.function, source, words)


@before(SetArgument.functions)
def track_argument(call: SetArgument) -> None:
    if not call.kernel or not call.argument:
        return
    extra, start = call.kernel.field(EXTRA), call.argument.index * ARGUMENT_STRIDE
    words = {start + ARGUMENT_REF: call.bound.field(REF) if call.bound else lib.REF_NO_OBJECT}
    parameter = call.argument.parameter
    if parameter.constant or parameter.kind == "local":
        words[start + ARGUMENT_BYTES] = call.size
    elif parameter.kind == "unknown":
        words[start + ARGUMENT_BYTES] = 0 if call.bound else call.size
    store(call, extra, words)
    if call.is_faulty and not call.argument.is_set:
        call.trace.effect(call.trace.always, lib.OP_STORE, extra, REFUSED, start + ARGUMENT_BYTES)
