"""Each launched kernel's peak use, against the limits of each device and target."""

from collections.abc import Iterator
from typing import Any

from clcheck.model.kernels import Shape
from clcheck.model.profile import Profile
from clcheck.model.world import PEAKS, KernelUse, World
from clcheck.runner.counters import Counters


def _against(profile: Profile, use: KernelUse, shapes: list[Shape]) -> dict[str, Any]:
    limits = {
        "constant_bytes": profile.max_constant_buffer_size,
        "constant_args": profile.max_constant_args,
        "work_group_size": profile.group_limit(any(each.required_size for each in shapes)),
        "local_bytes": profile.local_mem_size,
    }
    return {
        "name": profile.name,
        "target": profile.is_target,
        "limits": limits,
        "failed": sorted(use.failed.get(profile, ())),
    }


def kernel_records(world: World, counters: Counters) -> Iterator[dict[str, Any]]:
    launched_on: dict[Shape, dict[Profile, None]] = {}
    for shape, device in world.launched:
        launched_on.setdefault(shape, {})[device.profile] = None
    for name, use in world.kernel_uses.items():
        launches = counters.total(use.counters)
        if not launches and not use.failed:
            continue
        shapes = list(use.shapes)
        peak = {field: counters.peak(use.counters + index) for index, field in enumerate(PEAKS, 1)}
        peak["constant_args"] = max((sum(each.constant for each in shape.parameters) for shape in shapes), default=0)
        devices = {profile for shape in shapes for profile in launched_on.get(shape, ())}
        devices |= {profile for profile in use.failed if not profile.is_target}
        profiles = [*sorted(devices, key=lambda each: each.name), *world.targets]
        yield {
            "kernel": name,
            "launches": launches,
            "peak": peak,
            "devices": [_against(each, use, shapes) for each in profiles],
        }
