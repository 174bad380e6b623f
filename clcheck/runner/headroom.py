"""Each launched kernel's peak use, against the limits of each device and target."""

from collections.abc import Iterator, Mapping
from functools import cache, reduce
from operator import or_
from typing import Any

from clcheck.model.profile import Profile
from clcheck.model.world import FIRST_DEVICE, HAS_REQUIRED_SIZE, KernelCounter, World
from clcheck.runner.counters import Counters


def _against(profile: Profile, marks: int, broken: Mapping[Profile, set[str]]) -> dict[str, Any]:
    limits = {
        "constant_bytes": profile.max_constant_buffer_size,
        "constant_args": profile.max_constant_args,
        "work_group_size": profile.group_limit(bool(marks & HAS_REQUIRED_SIZE)),
        "local_bytes": profile.local_mem_size,
    }
    return {
        "name": profile.name,
        "target": profile.is_target,
        "limits": limits,
        "failed": sorted(broken.get(profile, ())),
    }


def _devices(world: World, marks: int, broken: Mapping[Profile, set[str]]) -> list[dict[str, Any]]:
    devices = {profile for profile, mark in world.device_marks.items() if mark & marks}
    devices |= {profile for profile in broken if not profile.is_target}
    return [_against(each, marks, broken) for each in (*sorted(devices, key=lambda each: each.name), *world.targets)]


def _merged(stripes: list[list[int]]) -> list[int]:
    """One kernel's counters, from those of each stripe."""
    if len(stripes) == 1:
        return stripes[0]
    on_first, on_others, *peaks, marks, gaps = zip(*stripes, strict=True)
    return [sum(on_first), sum(on_others), *map(max, peaks), reduce(or_, marks), reduce(or_, gaps)]


def kernel_uses(counters: Counters) -> dict[str, list[int]]:
    """By name. One that two threads have met at once, or that two drivers pad differently, has two entries."""
    stripes: dict[str, list[list[int]]] = {}
    for name, own in counters.of_names():
        stripes.setdefault(name, []).extend(own)
    return {name: _merged(each) for name, each in stripes.items()}


def note_gaps(world: World, uses: Mapping[str, list[int]]) -> None:
    for name, use in sorted(uses.items()) if world.gaps.values else ():
        for sentence in world.gaps.values:
            if use[KernelCounter.GAPS] & world.mark_of_gap(sentence):
                world.note_unchecked(sentence.format(name))


def kernel_records(world: World, uses: Mapping[str, list[int]]) -> Iterator[dict[str, Any]]:
    """In the order of their names. A kernel that breaks a limit is listed even if it was never created."""
    fitting = cache(lambda marks: _devices(world, marks, {}))
    for name in sorted({*uses, *world.broken_rules}):
        use = uses.get(name) or [0] * KernelCounter.COUNT
        launches = use[KernelCounter.ON_FIRST_DEVICE] + use[KernelCounter.ON_OTHERS]
        if (broken := world.broken_rules.get(name)) or launches:
            marks = use[KernelCounter.MARKS] | FIRST_DEVICE * bool(use[KernelCounter.ON_FIRST_DEVICE])
            yield {
                "kernel": name,
                "launches": launches,
                "peak": {
                    "constant_bytes": use[KernelCounter.CONSTANT_BYTES],
                    "work_group_size": use[KernelCounter.WORK_GROUP_SIZE],
                    "local_bytes": use[KernelCounter.LOCAL_BYTES],
                    "constant_args": use[KernelCounter.CONSTANT_ARGS],
                },
                "devices": _devices(world, marks, broken) if broken else fitting(marks),
            }
