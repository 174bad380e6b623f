"""Tracks kernel objects, and the arguments now set on each."""

from clcheck._shim import lib
from clcheck.hooks.effects import before, create, follow_up, on_success, result, store
from clcheck.model.arguments import SetArgument
from clcheck.model.call import Call
from clcheck.model.descriptions import REFUSED, SLOT_BYTES, SLOT_REF
from clcheck.model.objects import Object
from clcheck.model.world import Tag

CREATING = "clCreateKernel|clCreateKernelsInProgram"


def track_kernel(call: Call, tag: Tag, description: int, parent: Object) -> None:
    on_success(call, lib.OP_DESCRIBE, create(call, result(call), tag, parent), description)


@before(CREATING)
def await_kernels(call: Call) -> None:
    """hooks/functions takes each from there."""
    follow_up(call)
    call.actions |= 0 if "kernel_name" in call else lib.DO_EACH


@before("clCloneKernel")
def track_clone(call: Call) -> None:
    if source := call.kernel:
        track_kernel(call, source.tag, source.description, source)


@before(SetArgument.functions)
def track_argument(call: SetArgument) -> None:
    if not call.argument:
        return
    words = {SLOT_REF: call.bound.ref if call.bound else lib.REF_NO_OBJECT}
    parameter = call.argument.parameter
    if parameter.constant or parameter.kind == "local":
        words[SLOT_BYTES] = call.size
    elif parameter.kind == "unknown":
        words[SLOT_BYTES] = 0 if call.bound else call.size
    store(call, call.slot, words)
    if call.is_faulty and not call.argument.is_set:
        call.trace.effect(call.trace.always, lib.OP_STORE, call.slot, REFUSED, SLOT_BYTES)
