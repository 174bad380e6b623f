"""What a launch needs of local memory and of the parameter block."""

from collections.abc import Iterator

from clcheck.model.launch import Launch
from clcheck.model.opencl import HANDLE_SIZE
from clcheck.model.profile import Profile
from clcheck.rules.api import Breach, Problem, over, rule

LARGEST_ALIGNMENT = 128  # that of long16


def _on_device(launch: Launch) -> Breach | None:
    """A driver pads the arguments, so near the limit its own figure decides."""
    use = launch.local_bytes
    padding = LARGEST_ALIGNMENT * len(launch.local_arguments)
    breach = over(use, launch.devices, lambda each: each.local_mem_size)
    if not breach and padding and over(use + padding, launch.devices, lambda each: each.local_mem_size):
        for each in launch.local_arguments:
            int(each.size)  # the answer holds for these very sizes
        use = launch.kernel_local_memory() or use
        breach = over(use, launch.devices, lambda each: each.local_mem_size)
    return breach


def _room_on_target(launch: Launch, target: Profile) -> int | None:
    """What a driver keeps for itself comes first, and the first argument is aligned after it."""
    arguments = [each.parameter for each in launch.local_arguments if each.parameter.kind == "local"]
    if target.local_mem_size is None or not target.local_mem_reserved or not arguments:
        return target.local_mem_size
    already = launch.device.profile.local_mem_reserved
    return target.local_mem_size - max(target.local_mem_reserved, arguments[0].alignment or 1) + already


@rule("local-memory-size", on=Launch, code="OUT_OF_RESOURCES")
def local_memory_size(launch: Launch) -> Iterator[Problem]:
    """A kernel's __local variables and arguments are over CL_DEVICE_LOCAL_MEM_SIZE together."""
    own = _on_device(launch)
    foreign = over(launch.local_bytes, launch.world.targets, lambda each: _room_on_target(launch, each))
    objectors = [
        *(own.objectors if own else ()),
        *((each.local_mem_size or 0, each) for _, each in (foreign.objectors if foreign else ())),
    ]
    if not objectors:
        return
    breach = Breach(own.actual if own else launch.local_bytes, tuple(sorted(objectors, key=lambda each: each[0])))
    parts = [
        f"{repr(each.name) if each.name else f'argument {each.index}'} {each.size:,}"
        for each in launch.local_arguments
        if each.size
    ]
    if launch.build and launch.build.local_mem_size:
        parts.append(f"its own {launch.build.local_mem_size:,}")
    kept = ", less what its driver keeps" if breach.actual <= breach.limit else ""
    yield Problem(
        f"kernel {launch.kernel.name!r} needs {breach.actual:,} bytes of local memory ({', '.join(parts)}); "
        f"{breach}{kept}",
        "use smaller tiles or groups; the room for arguments is CL_DEVICE_LOCAL_MEM_SIZE less CL_KERNEL_LOCAL_MEM_SIZE",
        breach=breach,
    )


@rule("parameter-size", "warning", on=Launch, code="OUT_OF_RESOURCES")
def parameter_size(launch: Launch) -> Iterator[Problem]:
    """A kernel's arguments are over CL_DEVICE_MAX_PARAMETER_SIZE together."""
    parameters = launch.kernel.shape.parameters
    total = sum(HANDLE_SIZE if each.kind == "local" else each.size or 0 for each in parameters)
    if breach := over(total, launch.profiles, lambda each: each.max_parameter_size):
        message = f"the {len(parameters)} arguments of kernel {launch.kernel.name!r} take {total:,} bytes; {breach}"
        yield Problem(message, "pass the large ones in a buffer", breach=breach)
