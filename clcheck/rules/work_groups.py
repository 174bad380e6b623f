"""The sizes of a launch: its dimensions, its work-groups and its global range."""

import math
from collections.abc import Iterator

from clcheck.model.launch import AXES, Launch
from clcheck.model.numbers import shown
from clcheck.model.profile import Profile
from clcheck.rules.api import Breach, Problem, over, rule, sides

CUDA_GRID_LIMIT = 2**31 - 1
CODE = "INVALID_WORK_GROUP_SIZE"


def _axis(index: int) -> str:
    return AXES[index] if index < len(AXES) else f"dimension {index}"


def _group_limit(launch: Launch) -> int | None:
    required = bool(launch.shape.required_size)
    return min(filter(None, (each.group_limit(required) for each in launch.profiles)), default=None)


def _largest_divisor(number: int, most: int) -> int:
    return next(each for each in range(max(1, min(most, 1 << 16)), 0, -1) if number % each == 0)


def _fitting(launch: Launch, most: int | None = None) -> str:
    """A local size near the one asked for that every device and target takes."""
    most = min(
        filter(None, (most, _group_limit(launch), launch.build and launch.build.max_work_group_size)), default=256
    )
    totals = [*map(shown, launch.global_size or ()), *[0] * len(launch.group)]
    group = []
    for axis, side in enumerate(map(shown, launch.group)):
        caps = filter(None, (_side_limit(each, axis) for each in launch.profiles))
        group.append(_largest_divisor(totals[axis], min(side or most, most, *caps)))
    while math.prod(group) > most:
        axis = group.index(max(group))
        group[axis] = _largest_divisor(totals[axis], max(group[axis] // 2, most * group[axis] // math.prod(group)))
    if launch.shape.required_size:
        return f"change reqd_work_group_size and the launch to a size that fits, such as {sides(group)}"
    return f"a local size of {sides(group)} fits; NULL lets the driver choose"


@rule("work-dimensions", on=Launch, code="INVALID_WORK_DIMENSION")
def work_dimensions(launch: Launch) -> Iterator[Problem]:
    """The number of dimensions is 0, or over CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS."""
    hint = "work_dim is the length of the size arrays: 1, 2 or 3"
    if not launch.dimensions:
        yield Problem(f"kernel {launch.kernel.name!r} is launched with 0 dimensions", hint, actual=0, limit=1)
    elif breach := over(launch.dimensions, launch.profiles, lambda each: len(each.max_work_item_sizes or AXES)):
        yield Problem(
            f"kernel {launch.kernel.name!r} is launched with {breach.actual:,} dimensions; {breach}",
            hint,
            breach=breach,
        )


@rule("work-group-zero", on=Launch, code=CODE)
def work_group_zero(launch: Launch) -> Iterator[Problem]:
    """A local size is 0."""
    if not all(launch.group):
        message = f"kernel {launch.kernel.name!r} is launched with a local size of {sides(launch.group)}"
        yield Problem(
            message, f"0 does not mean 'any', and crashes some drivers; {_fitting(launch)}", actual=0, limit=1
        )


def _too_large(launch: Launch) -> Breach | None:
    required = bool(launch.shape.required_size)
    return over(launch.group_size, launch.profiles, lambda each: each.group_limit(required))


@rule("work-group-size", on=Launch, code=CODE)
def work_group_size(launch: Launch) -> Iterator[Problem]:
    """A work-group has more work-items than CL_DEVICE_MAX_WORK_GROUP_SIZE."""
    if not (breach := _too_large(launch)):
        return
    hint, lifted = _fitting(launch), breach.profile.max_work_group_size_amd
    if CUDA_GRID_LIMIT in map(shown, launch.group):
        hint = f"{CUDA_GRID_LIMIT} is CUDA's grid limit, a number of groups, and not a work-group limit; {hint}"
    elif lifted and shown(breach.actual) <= lifted:
        attribute = ", ".join(f"{each}" for each in (*launch.group, 1, 1)[:3])
        hint += f"; AMD's driver takes up to {lifted:,} from a kernel with "
        hint += f"__attribute__((reqd_work_group_size({attribute})))"
    shape = f" ({sides(launch.group)})" if len(launch.group) > 1 else ""
    message = f"kernel {launch.kernel.name!r} has work-groups of {breach.actual:,} work-items{shape}; {breach}"
    yield Problem(message, hint, breach=breach)


def _over_kernel_limit(launch: Launch) -> Iterator[Problem]:
    required = launch.shape.required_size
    if required and launch.group_size != math.prod(required):
        return  # some drivers give the required size as the limit, and the mismatch is the fault to report
    most = launch.build.max_work_group_size if launch.build else None
    breach = over(launch.group_size, launch.devices, lambda each: most)
    too_large = _too_large(launch) if breach else None
    if breach and not (too_large and too_large.only(lambda each: not each.is_target)):
        yield Problem(
            f"kernel {launch.kernel.name!r} has work-groups of {breach.actual:,} work-items; "
            f"as compiled for {breach.profile.name}, it takes {breach.limit:,}",
            f"ask for CL_KERNEL_WORK_GROUP_SIZE, which can be below the device's maximum; {_fitting(launch, most)}",
            breach=breach,
        )


@rule("work-group-kernel-limit", on=Launch, code=CODE)
def work_group_kernel_limit(launch: Launch) -> Iterator[Problem]:
    """A work-group is within the device's maximum, and over the kernel's own CL_KERNEL_WORK_GROUP_SIZE."""
    if not launch.device.profile.kernel_limit_is_advice:
        yield from _over_kernel_limit(launch)


@work_group_kernel_limit.also(on=Launch, refused=True)
def _refused_over_kernel_limit(launch: Launch) -> Iterator[Problem]:
    if launch.was_refused_with(CODE, "OUT_OF_RESOURCES"):
        yield from _over_kernel_limit(launch)


def _side_limit(profile: Profile, axis: int) -> int | None:
    sizes = profile.max_work_item_sizes or ()
    return sizes[axis] if axis < len(sizes) else None


@rule("work-item-size", on=Launch, code="INVALID_WORK_ITEM_SIZE")
def work_item_size(launch: Launch) -> Iterator[Problem]:
    """One side of a work-group is over CL_DEVICE_MAX_WORK_ITEM_SIZES."""
    for axis, side in enumerate(launch.group):
        breach = over(side, launch.profiles, lambda each: _side_limit(each, axis))  # noqa: B023
        # Where the whole group is too large as well, that is the one fault to report.
        if breach and (too_large := _too_large(launch)):
            breach = breach.only(lambda each: each not in [profile for _, profile in too_large.objectors])
        if breach:
            hint = _fitting(launch)
            if breach.profile.vendor == "NVIDIA":
                hint += "; NVIDIA's driver refuses this with CL_INVALID_KERNEL_ARGS, although the arguments are fine"
            message = (
                f"kernel {launch.kernel.name!r} has {side:,} work-items along {_axis(axis)} of its groups; {breach}"
            )
            yield Problem(message, hint, breach=breach, variant=_axis(axis))


def _requirement(launch: Launch) -> str:
    return f"kernel {launch.kernel.name!r} requires work-groups of {sides(launch.shape.required_size or ())}"


@rule("work-group-required", on=Launch, code=CODE)
def work_group_required(launch: Launch) -> Iterator[Problem]:
    """The local size differs from the kernel's reqd_work_group_size."""
    required = launch.shape.required_size
    if not required or not launch.local_size or not all(launch.local_size):
        return
    for given, wanted in zip((*launch.local_size, 1, 1), required, strict=False):
        if given != wanted:
            message = f"{_requirement(launch)}, and is launched with {sides(launch.local_size)}"
            yield Problem(message, f"pass a local size of {sides(required)}", actual=given, limit=wanted)
            return


@rule("work-group-required-null", "warning", on=Launch, code=CODE)
def work_group_required_null(launch: Launch) -> Iterator[Problem]:
    """A kernel with reqd_work_group_size is launched with a NULL local size, which only some drivers accept."""
    required = launch.shape.required_size
    if required and launch.global_size and not launch.local_size:
        message = f"{_requirement(launch)}, and is launched with a NULL local size"
        yield Problem(message, f"OpenCL 1.x, NVIDIA and some versions of PoCL refuse that; pass {sides(required)}")


@rule("work-group-uniform", on=Launch, code=CODE)
def work_group_uniform(launch: Launch) -> Iterator[Problem]:
    """The local size does not divide the global size, on a device or in a program where it must."""
    shape = launch.shape
    strict = [
        each
        for each in launch.profiles
        if (not shape.non_uniform or each.non_uniform_work_group_support is False)
        and (each.is_target or not shape.non_uniform_anywhere)
    ]
    if not strict or not launch.global_size or not all(launch.group):
        return
    for axis, (total, side) in enumerate(zip(launch.global_size, launch.group, strict=False)):
        if total % side:
            why = (
                f"{strict[0].name} takes only"
                if shape.non_uniform
                else "a program not built with -cl-std=CL2.0 or later takes only"
            )
            rounded = -(-shown(total) // shown(side)) * shown(side)
            yield Problem(
                f"kernel {launch.kernel.name!r} has a global size of {total:,} along {_axis(axis)}, "
                f"which its local size of {side:,} does not divide; {why} whole groups",
                f"round the global size up to {rounded:,} and have the extra work-items return; or {_fitting(launch)}",
                breach=Breach(total, tuple((shown(side), each) for each in strict)),
            )
            return


def _needs_work(profile: Profile) -> bool:
    return bool(profile.version and profile.version < (2, 1))


@rule("global-size", on=Launch, code="INVALID_GLOBAL_WORK_SIZE")
def global_size(launch: Launch) -> Iterator[Problem]:
    """A global size is over what the device can count or its driver can run, or is 0 or NULL before OpenCL 2.1."""
    if not 1 <= launch.dimensions <= launch.most_dimensions:
        return
    old = [each for each in launch.profiles if _needs_work(each)]
    if old and not (launch.global_size and all(launch.global_size)):
        given = sides(launch.global_size) if launch.global_size else "NULL"
        yield Problem(
            f"kernel {launch.kernel.name!r} is launched with a global size of {given}, which {old[0].name} refuses",
            "an empty launch is legal only from OpenCL 2.1; skip the launch when there is no work",
            breach=Breach(0, tuple((1, each) for each in old)),
        )
        return
    if launch.offset and (oldest := [each for each in old if each.version == (1, 0)]):
        yield Problem(
            f"kernel {launch.kernel.name!r} is launched with a global offset, which {oldest[0].name} refuses",
            "an offset is legal only from OpenCL 1.1; pass NULL, and give the kernel the offset as an argument",
            breach=Breach(max(map(shown, launch.offset)), tuple((0, each) for each in oldest)),
            code="INVALID_GLOBAL_OFFSET",
        )
    for axis, total in enumerate(launch.global_size or ()):
        end = total + launch.offset[axis] if launch.offset else total
        wrapped = over(end, launch.profiles, lambda each: 2**each.address_bits - 1 if each.address_bits else None)
        capped = over(total, launch.profiles, lambda each: each.max_global_size)
        hint = "split the launch, or have each work-item handle several elements"
        if capped:
            named = [profile for _, profile in capped.objectors]
            others = [each for each in (wrapped.objectors if wrapped else ()) if each[1] not in named]
            message = f"kernel {launch.kernel.name!r} has a global size of {total:,} along {_axis(axis)}; {capped}"
            breach = Breach(total, (*capped.objectors, *others))
            yield Problem(message, f"past that, {capped.profile.global_size_note}; {hint}", breach=breach)
        elif wrapped:
            message = f"kernel {launch.kernel.name!r} has global ids up to {end:,} along {_axis(axis)}"
            message += f"; the size_t of {wrapped}"
            yield Problem(
                message, hint, breach=wrapped, code="INVALID_GLOBAL_OFFSET" if total <= wrapped.limit else None
            )
