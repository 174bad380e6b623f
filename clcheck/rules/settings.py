"""The properties and enumerations that objects are created with."""

from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.opencl import cl, constant_name
from clcheck.rules.api import Problem, rule

HINT = "compare it with the values that the specification lists for this call"
QUEUE_BITS = 0xF
# No extension adds to these.
ENUMERATIONS = {
    "addressing_mode": range(cl.ADDRESS_NONE, cl.ADDRESS_MIRRORED_REPEAT + 1),
    "filter_mode": (cl.FILTER_NEAREST, cl.FILTER_LINEAR),
    "command_exec_callback_type": (cl.COMPLETE, cl.RUNNING, cl.SUBMITTED),
}
SAMPLER_PROPERTIES = {cl.SAMPLER_ADDRESSING_MODE: "addressing_mode", cl.SAMPLER_FILTER_MODE: "filter_mode"}
IMAGE_TYPES = range(cl.MEM_OBJECT_IMAGE2D, cl.MEM_OBJECT_IMAGE1D_BUFFER + 1)


@rule("invalid-setting", code="INVALID_VALUE")
def invalid_setting(call: Call) -> Iterator[Problem]:
    """A property, a device type or an enumeration has a value that the call does not take."""
    values = {name: call[name] for name in ENUMERATIONS if name in call}
    if "sampler_properties" in call:
        listed = call.properties("sampler_properties")
        values = {SAMPLER_PROPERTIES[key]: value for key, value in listed if key in SAMPLER_PROPERTIES}
    for name, value in values.items():
        if int(value) not in ENUMERATIONS[name]:
            yield Problem(f"{name} is {value:#x}, which is none of its values", HINT, name)
            return


def _bad_property_list(call: Call, name: str) -> str | None:
    keys = [key for key, _ in call.properties(name)]
    spelt = [(constant_name(key) if key >= 0x1000 else None) or hex(key) for key in keys]
    if repeated := [each for each in spelt if spelt.count(each) > 1]:
        return f"{name} has {repeated[0]} twice"
    if call.was_refused_with("INVALID_PLATFORM") and cl.CONTEXT_PLATFORM in keys:
        return f"the CL_CONTEXT_PLATFORM in {name} is not a platform"
    if keys and call.was_refused_with("INVALID_PROPERTY", "INVALID_QUEUE_PROPERTIES", "INVALID_VALUE"):
        return f"the driver does not take these {name}, or their values: {', '.join(spelt)}"
    return None


def _bad_partition(call: Call, name: str) -> str | None:
    """This list is a scheme followed by its numbers, and not pairs."""
    if not call[name]:
        return f"{name} is NULL"
    if not call.was_refused_with("INVALID_VALUE", "INVALID_DEVICE_PARTITION_COUNT", "DEVICE_PARTITION_FAILED"):
        return None
    scheme = int(call.trace.load(call[name]))
    spelt = constant_name(scheme, "DEVICE_PARTITION") or hex(scheme)
    return f"the device cannot be divided by {spelt} with these numbers, or into at most num_devices parts"


def _refused_setting(call: Call, name: str, type_name: str) -> str | None:
    if name == "image_type" and call.was_refused_with("INVALID_VALUE") and int(call[name]) not in IMAGE_TYPES:
        return f"image_type is {call[name]:#x}, which is no type of image"
    if name == "device_type" and call.was_refused_with("INVALID_DEVICE_TYPE"):
        return f"device_type is {call[name]:#x}, which is no type of device"
    if type_name == "cl_command_queue_properties" and call[name] > QUEUE_BITS:
        return f"properties has the bits {int(call[name]) & ~QUEUE_BITS:#x}, which this driver does not know"
    if type_name == "cl_command_queue_properties" and call.was_refused_with("INVALID_QUEUE_PROPERTIES"):
        return f"the device does not have the queue properties {call[name]:#x}"
    if "partition_property" in type_name:
        return _bad_partition(call, name)
    return _bad_property_list(call, name) if "properties" in type_name and type_name.endswith("*") else None


@invalid_setting.also(refused=True)
def _refused_settings(call: Call) -> Iterator[Problem]:
    """Extensions add to these, and a program may well try what is optional, and fall back."""
    for name, type_name in call.function.types.items():
        if message := _refused_setting(call, name, type_name):
            is_optional = "properties" in name and not call.was_refused_with("INVALID_PLATFORM")
            yield Problem(message, HINT, name, level="warning" if is_optional else None)
