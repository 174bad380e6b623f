"""The last resort for a refused call."""

from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.opencl import cl, constant_name, status_name
from clcheck.model.queries import GetInfo
from clcheck.rules.api import Problem, rule

# The answers to a program that is finding out what the machine has.
ABSENCES = (
    "DEVICE_NOT_FOUND",
    "DEVICE_NOT_AVAILABLE",
    "PLATFORM_NOT_FOUND_KHR",
    "KERNEL_ARG_INFO_NOT_AVAILABLE",
    "PROFILING_INFO_NOT_AVAILABLE",
    "INVALID_GL_OBJECT",
)


def _is_probing(call: Call) -> bool:
    if call.was_refused_with(*ABSENCES):
        return True
    if call.name == "clCreateContextFromType":  # with no platform named, a loader may have none to choose
        return call.was_refused_with("INVALID_PLATFORM") and not call["properties"]
    if not isinstance(call, GetInfo) or not call.was_refused_with("INVALID_VALUE", "INVALID_OPERATION"):
        return False
    return call.answer_size is None  # the driver does not have this query


def _spelt(call: Call, name: str, type_name: str) -> str:
    value = call[name]
    if name == "param_name" and value >= cl.PLATFORM_PROFILE:
        return constant_name(value) or hex(value)
    if type_name in ("size_t", "cl_uint", "cl_int", "cl_bool"):
        return f"{value}"
    text = f"{value:#x}"
    return "NULL" if text == "0x0" and (type_name.endswith("*") or name in call.objects) else text


@rule("api-error", "warning", refused=True, on_bad_handles=True)
def api_error(call: Call) -> Iterator[Problem]:
    """The driver has refused a call, and no other rule knows why. The failures of ordinary probing are notes."""
    assert call.status
    passed = ", ".join(
        f"{name}={_spelt(call, name, kind)}" for name, kind in call.function.types.items() if name != "errcode_ret"
    )
    yield Problem(
        f"{call.name}({passed}) returned {status_name(call.status)}",
        f"the specification of {call.name} lists the causes of this error",
        level="note" if _is_probing(call) else None,
        variant=str(call.status),
    )
