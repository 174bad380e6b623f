"""Pointers: mapped ones, SVM and USM, and those that a call must be able to read."""

from collections.abc import Iterator
from itertools import combinations

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.call import LONGEST_LIST, Call
from clcheck.model.creation import LAYERED_TYPES
from clcheck.model.freeing import Free, Unmap
from clcheck.model.objects import Object
from clcheck.model.opencl import cl
from clcheck.model.queries import GetInfo
from clcheck.model.transfer import Transfer
from clcheck.rules.api import Problem, rule

SVM = "SVM allocation"
NEVER_NULL = """ptr src_ptr dst_ptr svm_ptr pattern fill_color origin region buffer_origin host_origin src_origin
    dst_origin buffer_create_info kernel_name kernel_names strings il binaries user_func spec_value device_timestamp
    host_timestamp"""
SHORT_LIST = 16
SIZES = ("size", "param_value_size")
NEEDED_BY = {
    "clEnqueueMapImage": "image_row_pitch",
    "clEnqueueMarker": "event",
    "clCreateProgramWithBinary": "lengths",
    "clSetKernelExecInfo": "param_value",
}


def _needed_pointers(call: Call) -> list[str]:
    if isinstance(call, Free | GetInfo):
        return []
    needed = [name for name in (*NEVER_NULL.split(), NEEDED_BY.get(call.name, "")) if name in call]
    if call.name.endswith("Callback"):
        needed.append("pfn_notify")
    elif call.name == "clEnqueueMapImage" and call.objects["image"].type in LAYERED_TYPES:
        needed.append("image_slice_pitch")
    return needed


@rule("invalid-pointer", code="INVALID_VALUE")
def invalid_pointer(call: Call) -> Iterator[Problem]:
    """A pointer that the call needs is NULL, or points to memory that the program does not have."""
    needed = _needed_pointers(call)
    for name in needed:
        # Drivers differ about NULL for no bytes at all, as from an empty vector.
        if not call[name] and (call.status is not None or all(call[each] for each in SIZES if each in call)):
            yield Problem(f"{name} is NULL", "this call needs it; check that whatever gave it succeeded", name)
    if "pfn_notify" in call and call["user_data"] and not call["pfn_notify"] and "pfn_notify" not in needed:
        yield Problem("user_data is given, and pfn_notify is NULL", "pass both or neither", "user_data")


@invalid_pointer.also(refused=True)
def _refused_null(call: Call) -> Iterator[Problem]:
    if not call.was_refused_with("INVALID_VALUE"):
        return
    yield from invalid_pointer.find(call)
    for name, count in (("strings", "count"), ("binaries", "num_devices")):
        if call.get(name) and not all(call.trace.array(call[name], int(call[count]))):
            yield Problem(f"an entry of {name} is NULL", "check that the file was read", name)
    lengths = call["lengths"] if "binaries" in call else 0
    if lengths and not all(call.trace.array(lengths, int(call["num_devices"]))):
        yield Problem("an entry of lengths is 0", "check that the file was read", "lengths")
    elif "il" in call and not call["length"]:
        yield Problem("length is 0", "check that the file was read", "length")


def unreadable(address: int) -> Problem:
    """For a rule that could not follow one of the call's pointers."""
    return Problem(
        f"the call is given the pointer {address:#x}, which cannot be read", "pass the address of a variable"
    )


@rule("unmap-pointer", on=Unmap, code="INVALID_VALUE")
def unmap_pointer(call: Unmap) -> Iterator[Problem]:
    """A pointer is unmapped that is not mapped from this memory object. For SVM, it is a warning."""
    if not call.memory.needs_mapping or call.mapping.referenced:
        return
    was_mapped = call.mapping.kind == "mapping"
    yield Problem(
        f"{call.parameter} {'has already been unmapped' if was_mapped else 'is not a mapping of this memory'}",
        "pass the very pointer that was mapped, once for each map",
        call.parameter,
        level="warning" if call.memory.kind == SVM else None,  # no error is specified, and drivers differ
        history=call.mapping.history,
    )


def _takes_any_pointer(call: Call) -> bool:
    return any(each.takes_any_pointer for each in call.context_devices)


def _freed_problem(argument: Argument | str, allocation: Object) -> Problem:
    return Problem(
        f"{argument} is given a pointer into an allocation that has been freed",
        "free it after its last use; clSVMFree does not wait for queued commands",
        argument,
        code="INVALID_ARG_VALUE" if isinstance(argument, Argument) else None,
        history=allocation.history,
    )


def _device_pointers(call: Call) -> Iterator[tuple[Argument | str, Object]]:
    """Pointers that must be SVM or USM. Those of a copy may be the host's, at an address that SVM once had."""
    if isinstance(call, SetArgument):
        if call.is_pointer and call.argument and call.given:
            yield call.argument, call.given
    elif isinstance(call, Transfer):
        for name, pointer, _ in call.pointers if "src_ptr" not in call else ():
            if pointer:
                yield name, call.find_allocation(pointer)
    elif call.name == "clSetKernelExecInfo":
        if call["param_name"] == cl.KERNEL_EXEC_INFO_SVM_PTRS and call["param_value"]:
            for pointer in call.trace.array(call["param_value"], min(int(call["param_value_size"]) // 8, LONGEST_LIST)):
                if pointer:
                    yield "param_value", call.find_allocation(pointer)
    elif call.get("svm_ptr"):
        yield "svm_ptr", call.find_allocation(call["svm_ptr"])


@rule("svm-use-after-free", code="INVALID_VALUE")
def svm_use_after_free(call: Call) -> Iterator[Problem]:
    """A pointer into an SVM or USM allocation is used after the allocation has been freed."""
    for argument, allocation in _device_pointers(call):
        if allocation.kind != SVM or allocation.referenced:
            continue
        if not _takes_any_pointer(call):
            yield _freed_problem(argument, allocation)
        elif not allocation.offset:  # malloc may have handed out this memory again, but seldom this very address
            yield _freed_problem(argument, allocation)._replace(level="warning")


@svm_use_after_free.also(on=Transfer)
def _copy_of_freed(call: Transfer) -> Iterator[Problem]:
    """The host's allocator may have the address by now, but a copy with no living allocation at either end is rare."""
    if "src_ptr" in call and not call.spans:
        for name, pointer, _ in call.pointers:
            allocation = call.find_allocation(pointer)
            if allocation.kind == SVM and not (_takes_any_pointer(call) and allocation.offset):
                yield _freed_problem(name, allocation)._replace(level="warning")


def _has_repeats(pointers: list[int]) -> bool:
    """A set pins its numbers, so a short list is compared in pairs."""
    if len(pointers) > SHORT_LIST:
        return len(set(pointers)) < len(pointers)
    return any(first == second for first, second in combinations(pointers, 2))


@rule("svm-double-free", on=Free, code="INVALID_VALUE")
def svm_double_free(call: Free) -> Iterator[Problem]:
    """An SVM or USM allocation is freed twice."""
    allocations = call.allocations if not call.get("pfn_free_func") else []
    if _has_repeats([each.handle for each in allocations]):
        yield Problem("svm_pointers lists a pointer twice", "list each allocation once", "svm_pointers")
    for allocation in allocations:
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
                message = f"the pointer is at offset {allocation.offset:,} of its allocation"
                yield Problem(message, "pass the pointer that the allocator returned", history=allocation.history)
    # USM takes any pointer as long as it is not used.
    elif ("SVM" in call.name or call.name == "clSetKernelExecInfo") and not _takes_any_pointer(call):
        for argument, allocation in _device_pointers(call):
            if allocation.kind != SVM:
                message = f"{argument} is given {allocation.handle:#x}, which is in no SVM allocation"
                hint = "allocate it with clSVMAlloc; other pointers need a device with fine-grained system SVM"
                yield Problem(message, hint, argument, level="warning")
