"""Tracks platforms, devices with their limits, and contexts."""

from clcheck._shim import lib
from clcheck.hooks.effects import (
    after,
    before,
    create,
    follow_up,
    listed_results,
    on_success,
    result,
    store,
)
from clcheck.model.answers import as_number, as_numbers, as_text
from clcheck.model.call import Call
from clcheck.model.kernels import Context, Device
from clcheck.model.objects import BORROWED, REFERENCES, Object
from clcheck.model.opencl import CONSTANTS, cl
from clcheck.model.trace import Query
from clcheck.model.world import Tag
from clcheck.signatures import Compiler
from clcheck.targets import QUERIES, make_profile

NAME_VERSION_SIZE = 68  # a cl_name_version: four bytes of version, then the name
CONTEXTS_TRIED = 4
ONE_HOLD = 1 << 32  # a record's holds are the upper half of the word that starts with its references


def _ask_device(call: Call, handle: int, names: list[str]) -> dict[str, bytes | None]:
    known = [name for name in names if name in CONSTANTS]
    answers = call.ask_all([Query("clGetDeviceInfo", (handle, CONSTANTS[name])) for name in known])
    return dict.fromkeys(names) | dict(zip(known, answers, strict=True))


def _describe_device(call: Call, handle: int, parent: Device | None) -> Device:
    basics = "DEVICE_NAME DEVICE_VENDOR DRIVER_VERSION DEVICE_VERSION DEVICE_EXTENSIONS DEVICE_PLATFORM"
    info = _ask_device(call, handle, [*basics.split(), "DEVICE_IMAGE_SUPPORT", "DEVICE_ENDIAN_LITTLE"])
    version, extensions = as_text(info["DEVICE_VERSION"]), as_text(info["DEVICE_EXTENSIONS"]).split()
    # Drivers log, or worse, when they are asked what their version does not have.
    absent = {"DEVICE_MAX_WORK_GROUP_SIZE_AMD"} if "cl_amd_device_attribute_query" not in extensions else set()
    if version < "OpenCL 3":
        absent |= {"DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", "DEVICE_OPENCL_C_FEATURES"}
    if version < "OpenCL 2":
        absent.add("DEVICE_SVM_CAPABILITIES")
    wanted = [*(name[3:] for name in QUERIES.values()), "DEVICE_OPENCL_C_FEATURES", "DEVICE_SVM_CAPABILITIES"]
    info |= dict.fromkeys(absent) | _ask_device(call, handle, [name for name in wanted if name not in absent])

    limits: dict[str, object] = {name: as_number(info[name[3:]]) for name in QUERIES.values() if info[name[3:]]}
    limits["CL_DEVICE_MAX_WORK_ITEM_SIZES"] = as_numbers(info["DEVICE_MAX_WORK_ITEM_SIZES"])
    platform = as_number(info["DEVICE_PLATFORM"]) or 0
    _track_platform(call, platform)
    name = as_text(info["DEVICE_NAME"]).strip() or "the device"
    profile = make_profile(
        name,
        limits=limits,
        device=name,
        vendor=as_text(info["DEVICE_VENDOR"]),
        driver=as_text(info["DRIVER_VERSION"]),
        version=version,
        platform=as_text(call.ask_driver("clGetPlatformInfo", platform, cl.PLATFORM_NAME)) if platform else "",
    )
    features = info["DEVICE_OPENCL_C_FEATURES"] or b""
    extensions += [
        as_text(features[at + 4 : at + NAME_VERSION_SIZE]) for at in range(0, len(features), NAME_VERSION_SIZE)
    ]
    compiler = Compiler(
        tuple(extensions),
        profile.version or (1, 2),
        profile.address_bits or 64,
        bool(as_number(info["DEVICE_IMAGE_SUPPORT"])),
        bool(as_number(info["DEVICE_ENDIAN_LITTLE"])),
    )
    svm = as_number(info["DEVICE_SVM_CAPABILITIES"]) or 0
    return Device(profile, handle, parent, compiler, bool(svm & cl.DEVICE_SVM_FINE_GRAIN_SYSTEM))


def _track_platform(call: Call, handle: int) -> None:
    if handle and call.find(handle).kind != "platform":
        create(call, handle, Tag("platform"), None)


def track_device(call: Call, handle: int, parent: Object | None = None) -> Device:
    found = call.find(handle)
    if found.kind == "device" and not parent:
        known: Device = found.tag.about
        return known
    call.trace.reusable = False
    device = _describe_device(call, int(handle), parent.tag.about if parent else None)
    create(call, handle, Tag("device", None, device), parent)
    return device


@before("clGetPlatformIDs|clGetDeviceIDs|clCreateSubDevices.*|clCreateContext.*|clGetGLContextInfoKHR")
def await_handles(call: Call) -> None:
    follow_up(call)


@after("clGetPlatformIDs")
def track_platforms(call: Call) -> None:
    for handle in listed_results(call):
        _track_platform(call, handle)


@after("clGetDeviceIDs|clCreateSubDevices.*")
def track_devices(call: Call) -> None:
    parent = call.subject if call.subject and call.subject.kind == "device" else None
    for handle in listed_results(call):
        track_device(call, handle, parent)


@after("clGetGLContextInfoKHR")
def track_graphics_device(call: Call) -> None:
    if call.status or not call["param_value"] or not call["param_value_size"]:
        return
    # How many the driver wrote is known only if the program asked.
    count = call.trace.load(call["param_value_size_ret"]) // 8 if call["param_value_size_ret"] else 0
    for handle in call.trace.array(call["param_value"], int(count)):
        track_device(call, handle)
    if not count:
        call.process.untracked_kinds.add("device")


def _is_gone(call: Call, context: Context) -> bool:
    # Another thread's verdict may still be on its way, with the record that would show its context alive.
    if not context.was_released:
        return False
    found = call.find(context.handle)
    return found.context is not context or not found.exists


def _let_go_sub_devices(call: Call, context: Context) -> None:
    """A record has one parent and a context has many devices, so the shim cannot do this by itself."""
    while context.held:
        device = call.follow(context.held.pop())
        if device.kind == "device":
            on_success(call, lib.OP_INCREASE, device.record, -ONE_HOLD, REFERENCES)


def _spare_context(call: Call, devices: tuple[Device, ...]) -> Context:
    contexts = call.process.contexts
    for _ in range(min(CONTEXTS_TRIED, len(contexts))):
        contexts.rotate()
        context = contexts[0]
        if context.devices == devices and _is_gone(call, context):
            return context
    contexts.append(Context(devices))
    return contexts[-1]


@after("clCreateContext.*")
def track_context(call: Call) -> None:
    if call.status:
        return
    call.trace.reusable = False
    call.world.saw_context = True
    handle = int(result(call))
    listed = call.trace.array(call["devices"], int(call["num_devices"])) if "devices" in call else ()
    handles = {*map(int, listed), *as_numbers(call.ask_driver("clGetContextInfo", handle, cl.CONTEXT_DEVICES))}
    devices = tuple(track_device(call, each) for each in sorted(handles))
    for old in call.process.contexts:
        if old.held and _is_gone(call, old):
            _let_go_sub_devices(call, old)
    context = _spare_context(call, devices)
    for each in map(call.find, handles):
        if each.kind == "device" and each.tag.about.parent and each.exists:
            # The context keeps its sub-devices, and hands them out again in queries.
            on_success(call, lib.OP_INCREASE, each.record, ONE_HOLD, REFERENCES)
            store(call, each.record, {BORROWED: 1})
            context.held.append(int(each.ref))
    context.handle, context.was_released = handle, False
    create(call, handle, Tag("context", context), None)


@before("clReleaseContext")
def note_last_release(call: Call) -> None:
    subject = call.objects["context"]
    if subject.context and not call.bad_handles and call.trace.field(subject.record, REFERENCES, 4) <= 1:
        call.trace.reusable = False
        subject.context.was_released = True
        if not subject.has_children:  # or else the next new context sees to it
            _let_go_sub_devices(call, subject.context)
