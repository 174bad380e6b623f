"""Lends out the handles that queries give, and lowers the limits in their answers to those of the targets."""

from collections.abc import Iterable
from functools import cache

from clcheck._shim import lib
from clcheck.hooks.effects import after, before, follow_up, on_success, store
from clcheck.model.objects import BORROWED
from clcheck.model.opencl import CONSTANTS, HANDLE_KINDS, cl
from clcheck.model.profile import Profile
from clcheck.model.queries import GetInfo
from clcheck.targets import QUERIES

# A program lays out its data by the address bits, so they have to stay the real device's.
NEVER_CLAMPED = ("address_bits",)
GROUP_QUERIES = (cl.KERNEL_WORK_GROUP_SIZE, cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)


@before(GetInfo.functions)
def lend_handle(call: GetInfo) -> None:
    if call.scalar and call.scalar[1] in HANDLE_KINDS and call["param_value"]:
        handle = on_success(call, lib.OP_LOAD, call["param_value"])
        store(call, on_success(call, lib.OP_FIND, handle), {BORROWED: 1})


@cache
def _fields() -> dict[int, str]:
    return {CONSTANTS.get(name[3:], -1): field for field, name in QUERIES.items() if field not in NEVER_CLAMPED}


def _limit_of(call: GetInfo, target: Profile) -> int | tuple[int, ...] | None:
    name = call["param_name"]
    if call.kernel:
        return target.group_limit(bool(call.kernel.shape.required_size)) if name in GROUP_QUERIES else None
    if _fields().get(name) == "max_work_group_size_amd":
        return target.group_limit(True)
    return getattr(target, _fields()[name]) if name in _fields() else None


def _limits(call: GetInfo) -> list[tuple[int, ...]]:
    limits = (_limit_of(call, target) for target in call.world.targets)
    return [each if isinstance(each, tuple) else (int(each),) for each in limits if each is not None]


@before("clGetKernelWorkGroupInfo")
def add_reserved_local_memory(call: GetInfo) -> None:
    """Answers as the greediest target would, so that a program which fills the rest still fits."""
    if not call.world.targets or call["param_name"] != cl.KERNEL_LOCAL_MEM_SIZE:
        return
    if call.bad_handles or not call["param_value"] or call["param_value_size"] < 8:
        return
    kernel = call.objects["kernel"]
    build = next((each for each in kernel.builds_in(kernel.shape) if each.device.profile in call.devices), None)
    if build:
        reported = build.local_mem_size - build.local_mem_omitted
        if (more := max(map(build.local_mem_size_on, call.world.targets)) - reported) > 0:
            on_success(call, lib.OP_INCREASE, call["param_value"], more)


@before("clGetDeviceInfo|clGetKernelWorkGroupInfo")
def await_limit(call: GetInfo) -> None:
    if _limits(call) and call["param_value"]:
        follow_up(call)


@after("clGetDeviceInfo|clGetKernelWorkGroupInfo")
def clamp_limit(call: GetInfo) -> None:
    if call.status or not call["param_value"]:
        return
    size = call.scalar[2] if call.scalar else 8
    tightest = max if call["param_name"] == cl.DEVICE_MEM_BASE_ADDR_ALIGN else min
    columns: Iterable[tuple[int, ...]] = zip(*_limits(call), strict=False)
    for index, limits in enumerate(columns):
        if call["param_value_size"] >= size * (index + 1):
            value = tightest(int(call.trace.load(call["param_value"], size * index, size)), *limits)
            on_success(call, lib.OP_STORE if size == 8 else lib.OP_STORE32, call["param_value"], value, size * index)
