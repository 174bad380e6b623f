"""Queries, and the properties and enumerations that objects are created with."""

from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.opencl import cl, constant_name
from clcheck.model.queries import GetInfo
from clcheck.rules.api import Problem, rule

LONGEST_PROPERTIES = 64
QUEUE_BITS = 0xF
# Each parameter's legal values, for a driver's CL_INVALID_VALUE.
ENUMERATIONS = {
    "addressing_mode": range(cl.ADDRESS_NONE, cl.ADDRESS_MIRRORED_REPEAT + 1),
    "filter_mode": (cl.FILTER_NEAREST, cl.FILTER_LINEAR),
    "normalized_coords": (0, 1),
    "command_exec_callback_type": (cl.COMPLETE, cl.RUNNING, cl.SUBMITTED),
    "image_type": range(cl.MEM_OBJECT_IMAGE2D, cl.MEM_OBJECT_IMAGE1D_BUFFER + 1),
    "execution_status": (cl.COMPLETE,),
}


@rule("query-size", on=GetInfo, code="INVALID_VALUE")
def query_size(call: GetInfo) -> Iterator[Problem]:
    """A query for a scalar is given a variable that is too small for it."""
    if call.scalar and call["param_value"] and call["param_value_size"] < call.scalar[2]:
        name, type_name, size = call.scalar
        yield Problem(
            f"{name} is a {type_name} of {size} bytes, and is read into {call['param_value_size']}",
            f"declare the variable as {type_name}; the call fails, and leaves it as it was",
            actual=call["param_value_size"],
            limit=size,
            variant=name,
        )


def _property_names(call: Call, name: str) -> list[int]:
    names: list[int] = []
    while len(names) < LONGEST_PROPERTIES and (key := int(call.trace.load(call[name], 16 * len(names)))):
        names.append(key)
    return names


def _bad_property_list(call: Call, name: str) -> str | None:
    keys = _property_names(call, name)
    spelt = [(constant_name(key) if key >= 0x1000 else None) or hex(key) for key in keys]
    if repeated := [each for each in spelt if spelt.count(each) > 1]:
        return f"{name} has {repeated[0]} twice"
    if call.was_refused_with("INVALID_PLATFORM") and cl.CONTEXT_PLATFORM in keys:
        return f"the CL_CONTEXT_PLATFORM in {name} is not a platform"
    if keys and (
        call.was_refused_with("INVALID_PROPERTY", "INVALID_QUEUE_PROPERTIES") or any("0x" in e for e in spelt)
    ):
        return f"the driver does not take these {name}, or their values: {', '.join(spelt)}"
    return None


@rule("invalid-setting", refused=True)
def invalid_setting(call: Call) -> Iterator[Problem]:
    """A property, a device type or an enumeration has a value that the driver does not know."""
    hint = "compare it with the values that the specification lists for this call"
    for name, type_name in call.function.types.items():
        message = None
        if (
            name in ENUMERATIONS
            and call.was_refused_with("INVALID_VALUE")
            and int(call[name]) not in ENUMERATIONS[name]
        ):
            message = f"{name} is {call[name]:#x}, which is none of its values"
        elif name == "device_type" and call.was_refused_with("INVALID_DEVICE_TYPE"):
            message = f"device_type is {call[name]:#x}, which is no type of device"
        elif type_name == "cl_command_queue_properties" and call[name] > QUEUE_BITS:
            message = f"properties has the bits {int(call[name]) & ~QUEUE_BITS:#x}, which this driver does not know"
        elif "properties" in type_name and type_name.endswith("*") and call[name]:
            message = _bad_property_list(call, name)
        if message:
            # A program may well try a queue's optional properties, and fall back.
            level = "warning" if call.was_refused_with("INVALID_QUEUE_PROPERTIES", "INVALID_PROPERTY") else None
            yield Problem(message, hint, name, level=level)
