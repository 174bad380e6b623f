"""Pointers: mapped ones, SVM and USM, and those that a call must be able to read."""

from collections.abc import Iterator

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.call import Call
from clcheck.model.freeing import Free, Unmap
from clcheck.model.objects import Object
from clcheck.model.transfer import Transfer
from clcheck.rules.api import Problem, rule

SVM = "SVM allocation"
NEVER_NULL = [
    "ptr",
    "src_ptr",
    "dst_ptr",
    "svm_ptr",
    "pattern",
    "fill_color",
    "origin",
    "region",
    "buffer_origin",
    "host_origin",
    "src_origin",
    "dst_origin",
    "buffer_create_info",
    "kernel_name",
    "strings",
    "il",
    "binaries",
    "user_func",
]


@rule("invalid-pointer", code="INVALID_VALUE")
def invalid_pointer(call: Call) -> Iterator[Problem]:
    """A pointer that the call needs is NULL, or points to memory that the program does not have."""
    needed = [name for name in NEVER_NULL if name in call] if not isinstance(call, Free) else []
    if call.name == "clEnqueueMapImage":
        needed.append("image_row_pitch")
    elif call.name.endswith("Callback"):
        needed.append("pfn_notify")
    elif "binaries" in call:
        needed.append("lengths")
    for name in needed:
        # Drivers differ about NULL for no bytes at all, as from an empty vector.
        if not call[name] and ("size" not in call or call["size"] or call.status is not None):
            yield Problem(f"{name} is NULL", "check that its allocation succeeded", name)
    if "pfn_notify" in call and call["user_data"] and not call["pfn_notify"] and "pfn_notify" not in needed:
        yield Problem("user_data is given, and pfn_notify is NULL", "pass both or neither", "user_data")


@invalid_pointer.also(refused=True)
def _refused_null(call: Call) -> Iterator[Problem]:
    if not call.was_refused_with("INVALID_VALUE"):
        return
    yield from invalid_pointer.checks[0].find(call) or ()
    for name, count in (("strings", "count"), ("binaries", "num_devices")):
        if name in call and not all(call.trace.array(call[name], int(call[count]))):
            yield Problem(f"an entry of {name} is NULL", "check that the file was read", name)


def unreadable(address: int) -> Problem:
    """For a rule that could not follow one of the call's pointers."""
    return Problem(
        f"the call is given the pointer {address:#x}, which cannot be read", "pass the address of a variable"
    )


@rule("unmap-pointer", on=Unmap, code="INVALID_VALUE")
def unmap_pointer(call: Unmap) -> Iterator[Problem]:
    """A pointer is unmapped that is not mapped from this memory object."""
    if call.mapping.referenced:
        return
    was_mapped = call.mapping.kind == "mapping"
    yield Problem(
        "mapped_ptr has already been unmapped" if was_mapped else "mapped_ptr is not a mapping of this memory object",
        "pass the very pointer that the map returned, once for each map",
        "mapped_ptr",
        history=call.mapping.history,
    )


def _device_pointers(call: Call) -> Iterator[tuple[Argument | str, Object]]:
    """Pointers that must be SVM or USM. Those of a copy may be the host's, at an address that SVM once had."""
    if call.context and any(each.takes_any_pointer for each in call.context.devices):
        return
    if isinstance(call, SetArgument):
        if call.is_pointer and call.argument and call.given:
            yield call.argument, call.given
    elif isinstance(call, Transfer):
        for name, pointer, _ in call.pointers if "src_ptr" not in call else ():
            if pointer:
                yield name, call.find_allocation(pointer)
    elif call.get("svm_ptr"):
        yield "svm_ptr", call.find_allocation(call["svm_ptr"])


@rule("svm-use-after-free", code="INVALID_VALUE")
def svm_use_after_free(call: Call) -> Iterator[Problem]:
    """A pointer into an SVM or USM allocation is used after the allocation has been freed."""
    for argument, allocation in _device_pointers(call):
        if allocation.kind == SVM and not allocation.referenced:
            yield Problem(
                f"{argument} is given a pointer into an allocation that has been freed",
                "free it after its last use; clSVMFree does not wait for queued commands",
                argument,
                code="INVALID_ARG_VALUE" if isinstance(call, SetArgument) else None,
                history=allocation.history,
            )


@rule("svm-double-free", on=Free, code="INVALID_VALUE")
def svm_double_free(call: Free) -> Iterator[Problem]:
    """An SVM or USM allocation is freed twice."""
    for allocation in call.allocations if not call.get("pfn_free_func") else ():
        if allocation.kind == SVM and not allocation.referenced:
            yield Problem(
                "the allocation has already been freed",
                "set the pointer to NULL after freeing it",
                history=allocation.history,
            )


@rule("svm-pointer", code="INVALID_VALUE")
def svm_pointer(call: Call) -> Iterator[Problem]:
    """A pointer is not from an SVM or USM allocator where it must be, or one is freed by an interior pointer."""
    if SVM in call.process.untracked_kinds:
        return
    if isinstance(call, Free) and not call.get("pfn_free_func"):
        for allocation in call.allocations:
            if allocation.kind != SVM:
                yield Problem(
                    f"{allocation.handle:#x} is not from an SVM or USM allocator", "free it with its own allocator"
                )
            elif allocation.referenced and allocation.offset:
                message = f"the pointer is {allocation.offset:,} bytes into its allocation"
                yield Problem(message, "pass the pointer that the allocator returned", history=allocation.history)
    elif "SVM" in call.name:  # USM takes any pointer as long as it is not used
        for argument, allocation in _device_pointers(call):
            if allocation.kind != SVM:
                message = f"{argument} is given {allocation.handle:#x}, which is in no SVM allocation"
                hint = "allocate it with clSVMAlloc; other pointers need a device with fine-grained system SVM"
                yield Problem(message, hint, argument, level="warning")
