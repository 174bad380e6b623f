"""What a launch needs of local memory and of the parameter block."""

from collections.abc import Iterator

from clcheck.model.descriptions import LARGEST_ALIGNMENT
from clcheck.model.launch import Launch
from clcheck.model.numbers import shown
from clcheck.rules.api import Breach, Problem, over, rule


def _on_device(launch: Launch) -> int:
    """A driver pads the arguments, so near the limit its own figure decides."""
    use, most = launch.local_bytes_on(launch.device.profile), launch.device.profile.local_mem_size
    padding = LARGEST_ALIGNMENT * len(launch.local_arguments)
    if most and padding and most - padding < use <= most:
        sizes = [int(each.size) for each in launch.local_arguments]  # the answer holds for these very sizes
        return (any(sizes) and launch.kernel_local_memory()) or use
    return use


def _is_near_a_limit(launch: Launch) -> bool:
    """If not, no padding that a driver adds can matter, so the arguments need not be looked at one by one."""
    most = min(filter(None, (each.local_mem_size for each in launch.profiles)), default=None)
    kept = max(each.local_mem_reserved for each in launch.profiles)
    before_variables = kept + (launch.build.local_alignment if launch.build else 0)
    return most is not None and launch.local_bytes + launch.local_padding * (kept + 2) > most - before_variables


@rule("local-memory-size", on=Launch, code="OUT_OF_RESOURCES")
def local_memory_size(launch: Launch) -> Iterator[Problem]:
    """A kernel's __local variables and arguments are over CL_DEVICE_LOCAL_MEM_SIZE together."""
    if not _is_near_a_limit(launch):
        return
    uses = {each: launch.local_bytes_on(each) if each.is_target else _on_device(launch) for each in launch.profiles}
    objectors = [(most, each) for each, use in uses.items() if (most := each.local_mem_size) and use > most]
    if not objectors:
        return
    objectors.sort(key=lambda each: each[0])
    breach = Breach(uses[objectors[0][1]], tuple(objectors))
    parts = [
        f"{repr(each.name) if each.name else f'argument {each.index}'} {each.size:,}"
        for each in launch.local_arguments
        if each.size
    ]
    if launch.build and launch.build.local_mem_size:
        parts.append(f"its own {launch.build.local_mem_size:,}")
    if (padding := shown(breach.actual) - shown(launch.local_bytes)) > 0:
        parts.append(f"the driver's padding {padding:,}")
    yield Problem(
        f"kernel {launch.kernel.name!r} needs {breach.actual:,} bytes of local memory ({', '.join(parts)}); {breach}",
        "use smaller tiles or groups; the room for arguments is CL_DEVICE_LOCAL_MEM_SIZE less CL_KERNEL_LOCAL_MEM_SIZE",
        breach=breach,
    )


@rule("parameter-size", "warning", on=Launch, code="OUT_OF_RESOURCES")
def parameter_size(launch: Launch) -> Iterator[Problem]:
    """A kernel's arguments are over CL_DEVICE_MAX_PARAMETER_SIZE together."""
    if breach := over(launch.parameter_bytes, launch.profiles, lambda each: each.max_parameter_size):
        kernel = launch.kernel
        message = (
            f"the {kernel.parameter_count} arguments of kernel {kernel.name!r} take {breach.actual:,} bytes; {breach}"
        )
        yield Problem(message, "pass the large ones in a buffer", breach=breach)
