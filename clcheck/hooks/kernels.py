"""Tracks kernel objects, and the arguments now set on each."""

from clcheck._shim import lib
from clcheck.hooks import lookalikes
from clcheck.hooks.effects import after, before, create, follow_up, on_success, result, store, store_extra
from clcheck.hooks.functions import describe_function
from clcheck.model.arguments import SetArgument
from clcheck.model.call import Call
from clcheck.model.kernels import Signature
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
from clcheck.model.opencl import cl
from clcheck.model.trace import Query
from clcheck.model.world import HAS_REQUIRED_SIZE, KernelCounter, Tag

CREATING = "clCreateKernel|clCreateKernelsInProgram"


def _track(call: Call, signature: Signature, counters: int, parent: Object, words: list[int] | None = None) -> None:
    fields = {NUMBER: call.world.signatures.number(signature), COUNTERS: counters}
    call.new_kernel = Tag("kernel", call.context, signature.shape)
    record = create(call, result(call), call.new_kernel, parent, fields)
    store_extra(call, record, words or [0, 0] * len(signature.shape.parameters))


@before(CREATING)
def find_note(call: Call) -> None:
    """A name is read only once the driver has accepted it, so a wild one is no crash."""
    follow_up(call)
    program, is_named = call.objects["program"], "kernel_name" in call
    call.actions |= 0 if is_named else lib.DO_EACH
    if program.kind != "program" or (is_named and not call["kernel_name"]):
        return
    if is_named:
        name = on_success(call, lib.OP_TEXT, 0, call["kernel_name"])
    else:
        query = Query("clGetKernelInfo", (result(call), cl.KERNEL_FUNCTION_NAME))
        name = on_success(call, lib.OP_QUERY, *query.operands)
    note = on_success(call, lib.OP_NOTE, on_success(call, lib.OP_LOAD, program.record, offset=NUMBER), name)
    call.trace.set_register(call.trace.after, lib.REG_NOTE, note)


def _meet_function(call: Call, built: Object) -> tuple[Signature, int]:
    """The signature and the counters of a function's first kernel."""
    world, program, note = call.world, built.program, call.register(lib.REG_NOTE)
    call.trace.reusable &= bool(call.detail)  # with no guess, nothing ties another kernel to this one
    name, signature, from_source = describe_function(call, result(call), program)
    counters = world.counters_of_kernel(name)
    if lookalikes.was_guessed(call, program, name, from_source) and shown(lookalikes.noted_counters(call)) == counters:
        counters = lookalikes.noted_counters(call)
    else:
        call.trace.reusable = False
        if note:
            lookalikes.guess_others(call, built, from_source)
    if note:
        store(call, note, {0: lookalikes.note_of_signature(world, signature, counters)})
    constant_args = sum(each.constant for each in signature.shape.parameters)
    on_success(call, lib.OP_PEAK, constant_args, counters, KernelCounter.CONSTANT_ARGS)
    if signature.shape.required_size:
        on_success(call, lib.OP_MARK, counters, HAS_REQUIRED_SIZE, KernelCounter.MARKS)
    return signature, counters


@after(CREATING)
def track_kernel(call: Call) -> None:
    if call.status:
        return
    program = call.objects["program"]
    if signature := lookalikes.noted_signature(call):
        _track(call, signature, lookalikes.noted_counters(call), program)
    else:
        _track(call, *_meet_function(call, program), program)


@before("clCloneKernel")
def track_clone(call: Call) -> None:
    if source := call.kernel:
        count = 2 * len(source.shape.parameters)
        words = [call.trace.field(source.field(EXTRA), 8 * index) for index in range(count)]
        _track(call, source.signature, source.field(COUNTERS), source, words)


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
