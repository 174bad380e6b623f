"""Kernel arguments: that each is set, to the right kind and size of thing."""

from collections.abc import Iterator

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.call import Call
from clcheck.model.launch import Launch
from clcheck.model.objects import MAPS, Object
from clcheck.model.opencl import cl
from clcheck.model.queries import GetInfo
from clcheck.rules.api import Breach, Problem, rule
from clcheck.rules.handles import CODES, a_noun, invalid_handle

WANTS = {
    "buffer": "a buffer",
    "image": "an image",
    "pipe": "a pipe",
    "sampler": "a sampler",
    "queue": "a device queue",
    "local": "a size and a NULL value",
    "value": "a value",
}


@rule("arg-index", on=SetArgument, code="INVALID_ARG_INDEX")
def arg_index(call: Call) -> Iterator[Problem]:
    """The kernel has no argument with this index."""
    if isinstance(call, SetArgument) and call.argument:
        return
    kernel, index = call.objects["kernel"], call.get("arg_index", "arg_indx")
    count = kernel.parameter_count
    if index >= count:
        yield Problem(
            f"kernel {kernel.name!r} has {count} argument{'s' * (count != 1)}, so there is none with index {index}",
            "indices start at 0; compare the calls with the kernel's declaration",
            actual=index,
            limit=max(count - 1, 0),
            variant=str(index),
        )


@arg_index.also(on=GetInfo)
def _asked_index(call: GetInfo) -> Iterator[Problem]:
    if call.name == "clGetKernelArgInfo":
        yield from arg_index.find(call)


def _described(argument: Argument) -> str:
    return f"{argument} ({argument.type_name})" if argument.type_name else str(argument)


def _has_wrong_size(call: SetArgument) -> bool:
    wanted = call.argument.parameter.size if call.argument and not call.is_pointer else None
    return wanted is not None and call["arg_size"] != wanted


@rule("arg-size", on=SetArgument, code="INVALID_ARG_SIZE")
def arg_size(call: SetArgument) -> Iterator[Problem]:
    """The size given for an argument is not that of its type, or is 0 for __local memory."""
    argument = call.argument
    if not argument or call.is_pointer:
        return
    size, parameter = call["arg_size"], argument.parameter
    if _has_wrong_size(call):
        if parameter.kind != "value":
            hint = "pass the size of the handle, such as sizeof(cl_mem), and not that of the data"
        elif argument.type_name.endswith("3"):
            hint = f"a vector of 3 has the size of 4; pass a cl_{argument.type_name}"
        else:
            hint = (
                "pass a variable of the matching cl_ type; a struct needs the same members and alignment on both sides"
            )
        message = f"{_described(argument)} takes {parameter.size:,} bytes, and is given {size:,}"
        yield Problem(message, hint, argument, actual=size, limit=parameter.size)
    elif parameter.kind == "local" and not call.value and not size:
        old = tuple((1, each) for each in call.profiles if each.version and each.version < (3, 1))
        if old:
            message = f"__local {argument} is given 0 bytes, which is legal only from OpenCL 3.1"
            yield Problem(message, "pass at least 1", argument, Breach(0, old))


def _is_wrong_memory(call: SetArgument, bound: Object) -> bool:
    assert call.argument
    parameter = call.argument.parameter
    if parameter.kind == "image":
        return not bound.is_image or (bound.type != "image" and parameter.image_type not in ("", bound.type))
    return (parameter.kind == "buffer" and not bound.is_buffer) or (parameter.kind == "pipe" and bound.type != "pipe")


def _wrong_kind(call: SetArgument, argument: Argument) -> tuple[str, str, str] | None:
    """What was given in place of the right thing, the fix, and the driver's code."""
    kind = argument.parameter.kind
    if call.is_pointer:
        if call.name.endswith("DevicePointerEXT") and argument.parameter.constant:
            return "a device pointer", "only __global arguments take one", "INVALID_ARG_INDEX"
        return None if kind == "buffer" else ("a pointer", "set it with clSetKernelArg", "INVALID_ARG_VALUE")
    if kind == "local":
        hint = "pass the number of bytes as the size, and NULL as the value"
        return ("a value that is not NULL", hint, "INVALID_ARG_VALUE") if call.value else None
    if not call.value:
        hint = "pass the address of the value; NULL is for __local memory and for a NULL buffer"
        return None if kind == "buffer" else ("NULL", hint, "INVALID_ARG_VALUE")
    if kind == "value" or _has_wrong_size(call):
        return None
    code = CODES.get(kind, "INVALID_MEM_OBJECT")
    if call.bound:
        hint = "pass the kind of memory object that the kernel declares"
        return (a_noun(call.bound.type), hint, code) if _is_wrong_memory(call, call.bound) else None
    if not call.given:
        return None if kind == "buffer" else ("a NULL handle", "check that creating it succeeded", code)
    if call.given.referenced:
        hint = "use clSetKernelArgSVMPointer" if call.given.kind == "SVM allocation" else "check the argument's index"
        return a_noun(call.given.kind), hint, code
    if call.find(call.value).referenced:
        return "the handle itself", "pass the address of the handle: &buffer, not buffer", code
    return None


@rule("arg-kind", on=SetArgument)
def arg_kind(call: SetArgument) -> Iterator[Problem]:
    """An argument is given the wrong kind of thing, such as a buffer for __local, or a handle for its address."""
    argument = call.argument
    if argument and argument.parameter.kind != "unknown" and (wrong := _wrong_kind(call, argument)):
        given, hint, code = wrong
        yield Problem(
            f"{_described(argument)} takes {WANTS[argument.parameter.kind]}, and is given {given}",
            hint,
            argument,
            code=code,
        )


@invalid_handle.also(on=SetArgument)
def _unknown_object(call: SetArgument) -> Iterator[Problem]:
    if call.bad_handles or call.is_pointer or not call.argument or not call.given or call.bound:
        return
    kind, given = call.argument.parameter.kind, call.given
    is_dead = given.kind == ("memory" if kind in ("buffer", "image", "pipe") else kind)
    if not (
        is_dead or given.referenced or call.find(call.value).referenced or "memory" in call.process.untracked_kinds
    ):
        yield Problem(
            f"{_described(call.argument)} takes {WANTS[kind]}, and is given {given.handle:#x}, which is no object",
            "pass the address of a handle, and not of the host's data",
            call.argument,
            code=CODES.get(kind, "INVALID_MEM_OBJECT"),
        )


@rule("image-access", on=SetArgument, code="INVALID_ARG_VALUE")
def image_access(call: SetArgument) -> Iterator[Problem]:
    """An image's flags forbid what the access qualifier of its argument does."""
    if not call.argument or not call.bound or call.argument.parameter.kind != "image" or not call.bound.is_image:
        return
    access = call.argument.parameter.access
    for flag, allowed in (("MEM_WRITE_ONLY", "write_only"), ("MEM_READ_ONLY", "read_only")):
        if access and access != allowed and call.bound.flags & getattr(cl, flag):
            message = f"{call.argument} is {access}, and its image was created with CL_{flag}"
            hint = "create the image with CL_MEM_READ_WRITE"
            level = "warning" if access == "read_write" else None  # no error is specified; the access is undefined
            yield Problem(message, hint, call.argument, level=level, history=call.bound.history)


@rule("arg-unset", on=Launch, code="INVALID_KERNEL_ARGS")
def arg_unset(launch: Launch) -> Iterator[Problem]:
    """A kernel is launched with an argument that was never set."""
    if launch.get("mutable_handle"):  # such a command may be given its arguments later
        return
    for argument in launch.unready_arguments:
        if not argument.is_set:
            hint = "set it on this kernel object; each object of a kernel has its own arguments"
            yield Problem(f"{argument} has not been set", hint, argument, is_echo=argument.was_refused)


@rule("arg-released", on=Launch, code="INVALID_KERNEL_ARGS")
def arg_released(launch: Launch) -> Iterator[Problem]:
    """A kernel is launched after the object in one of its arguments has been released, or its SVM freed."""
    for argument in launch.unready_arguments:
        if argument.was_released:
            yield Problem(
                f"the object in {argument} was released after it had been set",
                "a kernel does not retain its arguments; release it after the launch, or set the argument again",
                argument,
                history=argument.history,
            )


@rule("mapped-write", "warning", on=Launch)
def mapped_write(launch: Launch) -> Iterator[Problem]:
    """A kernel is launched that may write to a memory object or SVM allocation that is still mapped."""
    for argument in launch.unready_arguments:
        if argument.parameter.writable and argument.is_set and argument.object.field(MAPS):
            memory = argument.object
            if memory.exists and not memory.flags & cl.MEM_READ_ONLY:
                hint = "unmap it before the launch, or declare the argument const if the kernel only reads it"
                yield Problem(f"{argument} may be written while it is mapped", hint, argument, history=memory.history)
