"""Hooks that the types of an entry point's parameters are enough for."""

import re

from clcheck._shim import lib
from clcheck.hooks.effects import after, before, create, follow_up, on_success, release, result, store
from clcheck.model.call import Call
from clcheck.model.objects import BORROWED, FLAGS, NUMBER, PLACEHOLDER, USER_FINISHED, USER_PENDING
from clcheck.model.opencl import NUMBERS, cl
from clcheck.model.world import Tag

PLAIN_KINDS = ("event", "sampler", "semaphore", "accelerator")


@before(".*")
def track_plain_results(call: Call) -> None:
    function = call.function
    if function.creates in PLAIN_KINDS:
        fields = {NUMBER: USER_PENDING} if call.name == "clCreateUserEvent" else None
        create(call, result(call), Tag(function.creates, call.context), call.subject, fields)
    if function.types.get("event") == "cl_event *" and call["event"]:
        # An event keeps its queue, and not the kernel that is a launch's subject.
        parent = call.objects.get("command_queue") or call.subject
        fields = {FLAGS: parent.flags} if parent else None
        create(call, on_success(call, lib.OP_LOAD, call["event"]), Tag("event", call.context), parent, fields)


@after("clCreate.*")
def track_placeholder(call: Call) -> None:
    """PoCL returns a context along with CL_DEVICE_NOT_FOUND, for programs that release it without looking."""
    if call.function.creates and call.status and result(call) and not call.find(result(call)).exists:
        create(call, result(call), Tag(PLACEHOLDER), None)


@before("clSetUserEventStatus")
def finish_user_event(call: Call) -> None:
    event = call.objects["event"]
    if not call.bad_handles and event.field(NUMBER) == USER_PENDING:
        store(call, event.record, {NUMBER: USER_FINISHED})


@before("clCreateCommandQueue.*")
def track_queue(call: Call) -> None:
    device = call.objects["device"]
    kind = "queue" if device.kind == "device" else "unknown"
    if "WithProperties" in call.name:
        flags = dict(call.properties("properties")).get(cl.QUEUE_PROPERTIES, 0)
    else:
        flags = call["properties"]
    create(call, result(call), Tag(kind, call.context, device.tag.about), call.subject, {FLAGS: flags})


@before("clCreateCommandBufferKHR")
def track_command_buffer(call: Call) -> None:
    for queue in call.list_named("queues")[:1]:
        if queue.kind == "queue":
            create(call, result(call), queue.tag._replace(kind="command buffer"), queue, {FLAGS: queue.flags})


@before("cl(Retain|Release).*")
def count_references(call: Call) -> None:
    subject = call.subject
    if not subject or (subject.kind == "device" and not subject.tag.about.parent):
        return
    if call.name.startswith("clRelease"):
        if not call.bad_handles:
            release(call, subject)
    # A retain that comes too late is one fault: if a child has kept the object, what follows it is sound.
    elif not call.bad_handles or (subject.kind in call.function.handles.values() and subject.exists):
        on_success(call, lib.OP_RETAIN, subject.record)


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
    if name and name.startswith("clGetDeviceIDsFrom"):  # graphics and video interop list devices of their own
        call.process.untracked_kinds.add("device")
    if not name or name in NUMBERS or re.match("clGet|clIcd", name):
        return
    call.world.note_unchecked(
        f"calls to {name}, an extension function that the program looked up and clcheck does not know"
    )
    if name.startswith("clEnqueue"):
        call.process.untracked_kinds.add("event")
    elif re.match("clCreate|clImport|clRemap", name) or "Alloc" in name:
        call.process.untracked_kinds.update(("event", "memory", "program", "command buffer", "SVM allocation"))
