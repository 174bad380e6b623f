"""Hooks that the types of an entry point's parameters are enough for."""

import re

from clcheck._shim import lib
from clcheck.hooks.effects import after, before, create, follow_up, on_success, release, result
from clcheck.model.call import Call
from clcheck.model.objects import BORROWED
from clcheck.model.opencl import NUMBERS
from clcheck.model.world import Tag

PLAIN_KINDS = ("event", "sampler", "semaphore", "accelerator")


@before(".*")
def track_plain_results(call: Call) -> None:
    function = call.function
    if function.creates in PLAIN_KINDS:
        create(call, result(call), Tag(function.creates, call.context), call.subject)
    if function.types.get("event") == "cl_event *" and call["event"]:
        create(call, on_success(call, lib.OP_LOAD, call["event"]), Tag("event", call.context), call.subject)


@before("clCreateCommandQueue.*")
def track_queue(call: Call) -> None:
    device = call.objects["device"]
    kind = "queue" if device.kind == "device" else "unknown"
    create(call, result(call), Tag(kind, call.context, device.tag.about), call.subject)


@before("clCreateCommandBufferKHR")
def track_command_buffer(call: Call) -> None:
    for queue in call.list_named("queues")[:1]:
        if queue.kind == "queue":
            create(call, result(call), queue.tag._replace(kind="command buffer"), queue)


@before("cl(Retain|Release).*")
def count_references(call: Call) -> None:
    subject = call.subject
    if not subject or call.bad_handles or (subject.kind == "device" and not subject.tag.about.parent):
        return
    if call.name.startswith("clRetain"):
        on_success(call, lib.OP_RETAIN, subject.record)
    else:
        release(call, subject)


@before("clSetEventCallback")
def lend_event_to_callback(call: Call) -> None:
    if not call.bad_handles:
        call.trace.effect(call.trace.before, lib.OP_STORE, call.objects["event"].record, 1, BORROWED)


@before("clGetExtensionFunctionAddress.*")
def watch_lookup(call: Call) -> None:
    follow_up(call)


@after("clGetExtensionFunctionAddress.*")
def note_unknown_extension(call: Call) -> None:
    name = call.text("func_name") if result(call) else None
    if not name or name in NUMBERS or re.match("clGet|clIcd", name):
        return
    call.world.note_unchecked(
        f"calls to {name}, an extension function that the program looked up and clcheck does not know"
    )
    if name.startswith("clEnqueue"):
        call.process.untracked_kinds.add("event")
    elif re.match("clCreate|clImport|clRemap", name) or "Alloc" in name:
        call.process.untracked_kinds.update(("event", "memory", "program", "command buffer", "SVM allocation"))
