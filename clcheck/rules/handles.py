"""Handles: that they are objects of the right kind, alive, and of one context."""

import re
from collections.abc import Iterator

from clcheck.model.arguments import OBJECT_KINDS, Argument, SetArgument
from clcheck.model.call import Call
from clcheck.model.creation import CreateImage
from clcheck.model.freeing import Free
from clcheck.model.objects import PLACEHOLDER, Object
from clcheck.model.opencl import cl
from clcheck.rules.api import Problem, rule

CODES = {
    "platform": "INVALID_PLATFORM",
    "device": "INVALID_DEVICE",
    "context": "INVALID_CONTEXT",
    "queue": "INVALID_COMMAND_QUEUE",
    "memory": "INVALID_MEM_OBJECT",
    "sampler": "INVALID_SAMPLER",
    "program": "INVALID_PROGRAM",
    "kernel": "INVALID_KERNEL",
    "event": "INVALID_EVENT",
}
WAIT_LIST = "event_wait_list"
IMAGE_BASE = "image_desc.buffer"
MAY_BE_EMPTY = (
    r"cl(Build|Compile|Link)Program (device_list|input_headers)|clEnqueue(Native|SVMFree|Acquire|Release|CommandBuf).*"
    r"|.* sync_point_wait_list"
)
# The lists of other things than handles, with their counts.
COUNTED = {
    "args": "cb_args",
    "args_mem_loc": "num_mem_objects",
    "header_include_names": "num_input_headers",
    "svm_pointers": "num_svm_pointers",
}


def noun(kind: str) -> str:
    return {"memory": "memory object", "queue": "command queue"}.get(kind, kind)


def a_noun(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiS' else 'a'} {noun(kind)}"


def _bad_handles(call: Call) -> Iterator[tuple[Argument | str, str, Object]]:
    """Where each one was passed, what kind it should be, and what it is."""
    for name, found in call.bad_handles.items():
        yield name, call.function.handles[name], found
    for handles, listed in call.lists.items():
        for tag, each in listed:
            if tag.kind != handles.kind or (each and not each.usable):
                yield handles.name, handles.kind, each or next(call.listed(handles))
    if isinstance(call, SetArgument) and not call.bad_handles and call.argument and call.given and not call.is_pointer:
        kind = OBJECT_KINDS.get(call.argument.parameter.kind)
        if kind == call.given.kind and not call.bound:
            yield call.argument, kind, call.given
    if isinstance(call, CreateImage) and call.base and not (call.base.kind == "memory" and call.base.usable):
        yield IMAGE_BASE, "memory", call.base


def _place(argument: Argument | str) -> str:
    return f"the value for {argument}" if isinstance(argument, Argument) else argument


def _code(argument: Argument | str, kind: str) -> str:
    if argument == IMAGE_BASE:
        return "INVALID_IMAGE_DESCRIPTOR"
    return "INVALID_EVENT_WAIT_LIST" if argument == WAIT_LIST else CODES.get(kind, "INVALID_VALUE")


def _is_sure(call: Call, kind: str) -> bool:
    """An unknown extension makes objects that look invalid or dead. Then only the driver's refusal is proof."""
    return (kind in call.process.untracked_kinds) == (call.status is not None)


@rule("use-after-release", on_bad_handles=True)
def use_after_release(call: Call) -> Iterator[Problem]:
    """An object is used after the program has released its last reference."""
    for argument, kind, found in _bad_handles(call):
        if found.kind == kind and _is_sure(call, kind):
            again = call.name.startswith("clRelease")
            if not again:
                hint = "move the release after this call, or retain the object for as long as it is used"
            elif found.usable:
                hint = "a query does not retain the handle that it gives; release it only after retaining it"
            else:
                hint = "release each reference once; set the variable to NULL after it"
            message = f"{_place(argument)} is {a_noun(kind)} that has {'already ' * again}been released"
            yield Problem(message, hint, argument, code=_code(argument, kind), history=found.history)


@rule("invalid-handle", on_bad_handles=True)
def invalid_handle(call: Call) -> Iterator[Problem]:
    """A handle is NULL, is no OpenCL object, or is an object of another kind. Releasing NULL is only a note."""
    for argument, kind, found in _bad_handles(call):
        if found.kind == kind:
            continue
        level, hint = None, "check that the call that created it succeeded, and that the variable is initialised"
        if not found.handle:
            what = "NULL"
            if call.name.startswith("clRelease"):
                level, hint = "note", "the driver returns an error for this; skip the call when there is no object"
        elif not _is_sure(call, kind):
            continue
        elif found.kind == PLACEHOLDER:
            what = a_noun(found.kind)
        elif found.referenced and found.kind != "mapping":
            what, hint = a_noun(found.kind), "check the order of the arguments, and that the handle is not stale"
        else:
            what = f"{found.handle:#x}, which was never created or is long gone"
        message = f"{_place(argument)} should be {a_noun(kind)}, and is {what}"
        yield Problem(message, hint, argument, level=level, code=_code(argument, kind))


@use_after_release.also(refused=True)
def _refused_dead_handle(call: Call) -> Iterator[Problem]:
    if call.process.untracked_kinds:
        yield from use_after_release.find(call)


@invalid_handle.also(refused=True)
def _refused_unknown_handle(call: Call) -> Iterator[Problem]:
    if call.process.untracked_kinds:
        yield from invalid_handle.find(call)


@rule("context-mismatch", code="INVALID_CONTEXT")
def context_mismatch(call: Call) -> Iterator[Problem]:
    """The objects of one call belong to different contexts, or a device is not one of its context's."""
    context = call.context
    tags: list[tuple[Argument | str, object]] = []
    if not context:
        return
    passed = [(name, each.tag) for name, each in call.objects.items()]
    passed += [(handles.name, tag) for handles, listed in call.lists.items() for tag, _ in listed]
    kinds = call.function.handles | {handles.name: handles.kind for handles in call.lists}
    for name, tag in passed:
        if tag.kind == "device" and all(each.root != tag.about.root for each in context.devices):
            message = f"{name} is {tag.about.profile.name}, which is not a device of this context"
            yield Problem(message, "pass a device that the context was created with", name, code="INVALID_DEVICE")
        elif tag.context and tag.kind == kinds[name]:
            tags.append((name, tag.context))
    if isinstance(call, SetArgument) and call.argument and call.bound and call.bound.context and not call.is_pointer:
        tags.append((call.argument, call.bound.context))
    if isinstance(call, CreateImage) and call.base and call.base.usable and call.base.context:
        tags.append((IMAGE_BASE, call.base.context))
    if isinstance(call, Free):
        tags += [("the allocation", each.context) for each in call.allocations if each.referenced and each.context]
    for argument, other in tags:
        if other is not context:
            message = f"{_place(argument)} belongs to another context than {tags[0][0]}"
            yield Problem(message, "create both in one context; objects cannot cross from one to another", argument)


@rule("wait-list", code="INVALID_EVENT_WAIT_LIST")
def wait_list(call: Call) -> Iterator[Problem]:
    """A list of events and its count disagree about being empty, or the new event would overwrite the list."""
    for handles in call.function.inputs:
        if handles.kind != "event":
            continue
        address, count = call[handles.name], call[handles.length]
        code = None if handles.name == WAIT_LIST else "INVALID_VALUE"
        if count and not address:
            yield Problem(
                f"{handles.length} is {count}, and {handles.name} is NULL", "pass 0 with NULL", handles.name, code=code
            )
        elif address and not count:
            hint = "pass NULL for an empty list; the data pointer of an empty vector need not be NULL"
            yield Problem(f"{handles.length} is 0, and {handles.name} is not NULL", hint, handles.name, code=code)
        elif code and not count:
            yield Problem(f"{call.name} is given no event to wait for", "skip the call", handles.name, code=code)
        elif count and call.get("event") and address <= call["event"] < address + 8 * count:
            message = f"event points into {handles.name}, so the driver may overwrite the list before it has read it"
            yield Problem(message, "return the new event in a variable of its own", "event")


@rule("list-count", code="INVALID_VALUE")
def list_count(call: Call) -> Iterator[Problem]:
    """A list and its count disagree about being empty, or a call has nowhere to put its answer."""
    pairs = [(each.name, each.length) for each in call.function.inputs if each.kind != "event"]
    for name, length in pairs + [each for each in COUNTED.items() if each[0] in call]:
        if bool(call[name]) != bool(call[length]):
            message = f"{length} is {call[length]}, and {name} is {'not NULL' if call[name] else 'NULL'}"
            yield Problem(message, "pass a list together with its length, or NULL with 0", name)


def _has_more_kernels(call: Call, room: int) -> bool:
    if call.name != "clCreateKernelsInProgram":
        return False
    call.trace.reusable = False
    return room < call.ask_number("clGetProgramInfo", call["program"], cl.PROGRAM_NUM_KERNELS)


@list_count.also(refused=True)
def _refused_list(call: Call) -> Iterator[Problem]:
    if not call.was_refused_with("INVALID_VALUE"):
        return
    names = list(call.positions)
    for index, name in enumerate(names[:-1]):
        listed = names[index + 1]
        if not (name.startswith("num_") or name == "count") or listed == WAIT_LIST or "*" in call.function.types[name]:
            continue
        total = (
            names[index + 2] if names[index + 2 :] and call.function.types[names[index + 2]] == "cl_uint *" else None
        )
        if total and not call[listed]:
            if not call[total]:
                yield Problem(f"{listed} and {total} are both NULL", "pass at least one of them", listed)
        elif not call[name] and (total or not re.fullmatch(MAY_BE_EMPTY, f"{call.name} {listed}")):
            yield Problem(f"{name} is 0", f"pass the length of {listed}, which must not be empty", name)
        elif total and _has_more_kernels(call, call[name]):
            message = f"{name} is {call[name]}, and the program has more kernels"
            yield Problem(message, f"call it with NULL first, and read the number from {total}", name)


@rule("leak", "warning")
def leak(call: Call) -> None:
    """An object is still referenced when the run ends. Only with --leaks."""
