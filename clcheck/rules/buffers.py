"""Creating buffers, sub-buffers and allocations, and the flags of any memory object."""

from collections.abc import Iterator

from clcheck.model.arguments import Argument
from clcheck.model.call import Call
from clcheck.model.creation import ACCESS, HOST_ACCESS, CreateImage, CreateMemory, CreateSubBuffer
from clcheck.model.launch import Launch
from clcheck.model.numbers import shown
from clcheck.model.objects import Object
from clcheck.model.opencl import CONSTANTS, cl
from clcheck.model.profile import Profile
from clcheck.model.transfer import Transfer
from clcheck.rules.api import Breach, Problem, over, over_all, rule
from clcheck.rules.handles import a_noun

FLAG_NAMES = """READ_WRITE WRITE_ONLY READ_ONLY USE_HOST_PTR ALLOC_HOST_PTR COPY_HOST_PTR
    HOST_WRITE_ONLY HOST_READ_ONLY HOST_NO_ACCESS"""
FROM_HOST: int = cl.MEM_USE_HOST_PTR | cl.MEM_COPY_HOST_PTR
EXCLUSIVE = (ACCESS, HOST_ACCESS, FROM_HOST, cl.MEM_USE_HOST_PTR | cl.MEM_ALLOC_HOST_PTR)
KNOWN_FLAGS = ACCESS | HOST_ACCESS | FROM_HOST | cl.MEM_ALLOC_HOST_PTR
UNRESTRICTED_SIZE_INTEL = 1 << 23
ALIGNMENT_HINT = "it is in bytes; 0 suits the largest type of the device"
# What a sub-buffer, or an image on a buffer, may not ask for if its parent has a flag.
FORBIDDEN_BY = {
    cl.MEM_WRITE_ONLY: cl.MEM_READ_WRITE | cl.MEM_READ_ONLY,
    cl.MEM_READ_ONLY: cl.MEM_READ_WRITE | cl.MEM_WRITE_ONLY,
    cl.MEM_HOST_WRITE_ONLY: cl.MEM_HOST_READ_ONLY,
    cl.MEM_HOST_READ_ONLY: cl.MEM_HOST_WRITE_ONLY,
    cl.MEM_HOST_NO_ACCESS: cl.MEM_HOST_READ_ONLY | cl.MEM_HOST_WRITE_ONLY,
}


def flag_names(flags: int) -> str:
    return " and ".join(f"CL_MEM_{name}" for name in FLAG_NAMES.split() if shown(flags) & CONSTANTS[f"MEM_{name}"])


@rule("buffer-size", on=CreateMemory, code="INVALID_BUFFER_SIZE")
def buffer_size(call: CreateMemory) -> Iterator[Problem]:
    """A buffer or allocation has 0 bytes, or more than CL_DEVICE_MAX_MEM_ALLOC_SIZE on every device of its context."""
    if "size" not in call:
        return
    size = call["size"]
    if not size:
        # Allocators treat 0 as malloc may, and programs rely on that.
        level = None if call.name.startswith("clCreate") else "note"
        if not call.get("properties") or level:  # imported memory brings its own size
            yield Problem(
                "the size is 0",
                "skip the allocation, or ask for at least 1 byte",
                "size",
                actual=0,
                limit=1,
                level=level,
            )
    elif (breach := over_all(size, call, lambda each: each.max_mem_alloc_size)) and not _may_be_unlimited(call):
        hint = "this limit on one allocation is often a quarter of the memory; split the data"
        yield Problem(f"the allocation has {size:,} bytes; {breach}", hint, "size", breach)


@buffer_size.also(refused=True)
def _refused_pipe(call: Call) -> Iterator[Problem]:
    if call.was_refused_with("INVALID_PIPE_SIZE"):
        message = f"the pipe has {call['pipe_max_packets']:,} packets of {call['pipe_packet_size']:,} bytes"
        yield Problem(message, "neither may be 0, nor a packet over CL_DEVICE_PIPE_MAX_PACKET_SIZE")


def _may_be_unlimited(call: Call) -> bool:
    """Intel's driver lifts the limit for a flag of its own, given directly or as a property."""
    return bool(call.get("flags") & UNRESTRICTED_SIZE_INTEL or (call.name.endswith("INTEL") and call.get("properties")))


@rule("sub-buffer-range", on=CreateSubBuffer, code="INVALID_VALUE")
def sub_buffer_range(call: CreateSubBuffer) -> Iterator[Problem]:
    """A sub-buffer is empty, or does not lie within its parent."""
    parent = call.objects["buffer"]
    if not call.window:
        yield Problem(
            "buffer_create_type is not CL_BUFFER_CREATE_TYPE_REGION", "it is the only type", "buffer_create_type"
        )
    elif parent.type == "buffer":
        origin, size = call.window
        if not size:
            yield Problem("the sub-buffer has 0 bytes", "skip it", actual=0, limit=1, code="INVALID_BUFFER_SIZE")
        elif origin + size > parent.size:
            end = origin + size
            message = f"the sub-buffer of {size:,} bytes at {origin:,} ends at {end:,}; its parent has {parent.size:,}"
            hint = "origin and size are both in bytes"
            yield Problem(message, hint, actual=end, limit=parent.size, history=parent.history)


def _alignment(profile: Profile) -> int:
    return max(1, (profile.mem_base_addr_align or 0) // 8)


def _misaligned(origin: int, profiles: list[Profile]) -> Breach | None:
    strictest_first = sorted(profiles, key=_alignment, reverse=True)
    objectors = tuple((_alignment(each), each) for each in strictest_first if origin % _alignment(each))
    return Breach(origin, objectors) if objectors else None


def _alignment_problem(what: str, breach: Breach) -> Problem:
    return Problem(
        f"{what} starts at byte {breach.actual:,}; {breach.profile.name} needs a multiple of {breach.limit:,}",
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN is in bits; pad the parts, or pass the whole buffer and an offset",
        breach=breach,
    )


@rule("sub-buffer-alignment", on=CreateSubBuffer, code="MISALIGNED_SUB_BUFFER_OFFSET")
def sub_buffer_alignment(call: CreateSubBuffer) -> Iterator[Problem]:
    """A sub-buffer's origin is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN."""
    laxest = sorted(call.devices, key=_alignment)[:1]
    if call.window and (breach := _misaligned(call.window[0], [*laxest, *call.world.targets])):
        yield _alignment_problem("the sub-buffer", breach)


@sub_buffer_alignment.also(on=Launch)
@sub_buffer_alignment.also(on=Transfer)
def _misaligned_for_queue(call: Launch | Transfer) -> Iterator[Problem]:
    """Creation needs only one device of the context to take the origin."""
    passed = [min(_alignment(each.profile) for each in call.context.devices)] if call.context else []
    if not passed or _alignment(call.devices[0]) <= max(*passed, *map(_alignment, call.world.targets), 1):
        return
    used: list[tuple[Argument | str, Object]] = list(call.objects.items())
    if isinstance(call, Launch):
        used = [(each, each.object) for each in call.arguments if each.may_be_object]
    for argument, memory in used:
        if memory.type == "sub-buffer" and (breach := _misaligned(memory.origin, list(call.devices))):
            yield _alignment_problem(f"the sub-buffer in {argument}", breach)._replace(argument=argument)


def _parent(call: CreateMemory) -> Object | None:
    return call.base if isinstance(call, CreateImage) else call.objects.get("buffer")


@rule("memory-flags", on=CreateMemory, code="INVALID_VALUE")
def memory_flags(call: CreateMemory) -> Iterator[Problem]:
    """Memory flags exclude one another, or ask for more than the parent buffer allows."""
    flags = int(call.get("flags"))
    for group in EXCLUSIVE:
        if (flags & group).bit_count() > 1:
            yield Problem(f"{flag_names(flags & group)} exclude one another", "keep one of them", "flags")
    if "SVM" in call.name and flags & cl.MEM_SVM_ATOMICS and not flags & cl.MEM_SVM_FINE_GRAIN_BUFFER:
        yield Problem("CL_MEM_SVM_ATOMICS is given without CL_MEM_SVM_FINE_GRAIN_BUFFER", "pass both", "flags")
    if "SVM" in call.name and (idle := flags & KNOWN_FLAGS & ~ACCESS):
        yield Problem(f"{flag_names(idle)} is for buffers, and not for SVM", "leave it out", "flags")
    parent = _parent(call)
    if not parent or parent.kind != "memory":
        return
    if inherited := flags & (FROM_HOST | cl.MEM_ALLOC_HOST_PTR):
        yield Problem(f"{flag_names(inherited)} can only be inherited from the parent buffer", "leave it out", "flags")
    for flag, forbidden in FORBIDDEN_BY.items():
        if flags & forbidden and parent.flags & flag:
            message = f"{flag_names(flags & forbidden)} is asked of a parent buffer with {flag_names(flag)}"
            yield Problem(message, "pass 0 to inherit the parent's flags", "flags", history=parent.history)


@memory_flags.also(refused=True)
def _refused_flags(call: Call) -> Iterator[Problem]:
    """Vendors have flags of their own, so an unknown bit is a fault only where it is refused."""
    if call.name == "clSVMAlloc":
        known = KNOWN_FLAGS | cl.MEM_SVM_FINE_GRAIN_BUFFER | cl.MEM_SVM_ATOMICS
    elif call.function.types.get("flags") != "cl_mem_flags" or not call.was_refused_with("INVALID_VALUE"):
        return
    elif call.name == "clCreatePipe":
        known = cl.MEM_READ_WRITE | cl.MEM_HOST_NO_ACCESS
    else:
        known = KNOWN_FLAGS | (0 if call.function.creates else cl.MEM_KERNEL_READ_AND_WRITE)
    if unknown := int(call["flags"]) & ~known:
        message = f"flags has the bits {unknown:#x}, which this driver does not take in {call.name}"
        yield Problem(message, "use the CL_MEM_ flags that the specification lists for this call", "flags")


@rule("host-pointer", on=CreateMemory, code="INVALID_HOST_PTR")
def host_pointer(call: CreateMemory) -> Iterator[Problem]:
    """A host pointer is given without a flag that uses it, or such a flag without a pointer."""
    if "host_ptr" not in call:
        return
    flags = int(call["flags"])
    if flags & FROM_HOST and not call["host_ptr"] and not _parent(call):
        yield Problem(
            f"{flag_names(flags & FROM_HOST)} is given with a NULL host_ptr",
            "pass the data, or drop the flag",
            "host_ptr",
        )
    elif call["host_ptr"] and not flags & ~(KNOWN_FLAGS & ~FROM_HOST) and not call.get("properties"):
        hint = "add CL_MEM_COPY_HOST_PTR to copy the data, or pass NULL"
        yield Problem("host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR", hint, "host_ptr")


@rule("svm-alignment", on=CreateMemory, code="INVALID_VALUE")
def svm_alignment(call: CreateMemory) -> Iterator[Problem]:
    """The alignment of an SVM or USM allocation is not a power of two, or is more than the driver gives."""
    alignment = int(call.get("alignment"))
    if alignment.bit_count() > 1:
        yield Problem(f"the alignment is {alignment:,}, which is not a power of two", ALIGNMENT_HINT, "alignment")


@svm_alignment.also(on=CreateMemory, refused=True)
def _refused_alignment(call: CreateMemory) -> Iterator[Problem]:
    is_for_value = call.name.startswith("clSVM") or call.was_refused_with("INVALID_VALUE")
    if is_for_value and (breach := over(call.get("alignment"), call.devices, _alignment)):
        yield Problem(f"the alignment is {breach.actual:,}; {breach}", ALIGNMENT_HINT, "alignment", breach)


@rule("memory-type", code="INVALID_MEM_OBJECT")
def memory_type(call: Call) -> Iterator[Problem]:
    """A call for buffers is given an image, or the other way round; or a sub-buffer is made of a sub-buffer."""
    if call.name == "clEnqueueNativeKernel":
        for memory in call.list_named("mem_list"):
            if memory.kind == "memory" and not memory.is_buffer:
                yield Problem(f"mem_list holds {a_noun(memory.type)}", "a native kernel takes only buffers", "mem_list")
    for name, memory in call.objects.items():
        wanted = name.rpartition("_")[2]
        if memory.kind != "memory" or wanted not in ("buffer", "image", "pipe"):
            continue
        if isinstance(call, CreateSubBuffer) and memory.type == "sub-buffer":
            yield Problem(
                "buffer is itself a sub-buffer", "add the origins, and use its parent", name, history=memory.history
            )
        elif wanted != ("image" if memory.is_image else "buffer" if memory.is_buffer else memory.type):
            hint = "use the function for this type of memory object"
            yield Problem(
                f"{name} should be of type {wanted}, and is of type {memory.type}", hint, name, history=memory.history
            )
