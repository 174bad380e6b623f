"""Generates launches around the limits of a device."""

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clcheck.model.profile import Profile

LOCAL_TYPES = {"uchar": 1, "int": 4, "long": 8, "int4": 16, "long16": 128}


class Launch(NamedTuple):
    global_size: Sequence[int]
    local_size: Sequence[int] | None
    arguments: Sequence[tuple[str, int]] = ()  # the declared type of each, and its bytes
    own_local_bytes: int = 0
    required: Sequence[int] | None = None
    options: str = ""

    def source(self) -> str:
        """The kernel uses all its memory, so that no compiler drops any."""
        declared = "".join(f", {kind} *p{index}" for index, (kind, _) in enumerate(self.arguments))
        spaces = {f"p{index}": kind.split()[0] for index, (kind, _) in enumerate(self.arguments)}
        spaces |= {"own": "local"} if self.own_local_bytes else {}
        writes = "".join(f"{name}[get_local_id(0)] = 1;" for name, space in spaces.items() if space == "local")
        reads = "".join(f"*out += (({space} uchar *){name})[*out];" for name, space in spaces.items())
        attribute = f"__attribute__((reqd_work_group_size{tuple(self.required)}))" if self.required else ""
        own = f"local volatile int own[{self.own_local_bytes // 4}];" if self.own_local_bytes else ""
        return f"""{attribute} kernel void k(global ulong *out{declared}) {{ {own}
          if (get_global_size(0) == 77777) {{ {writes} barrier(CLK_LOCAL_MEM_FENCE); {reads} }}
          if (get_global_id(0) + 1 == get_global_size(0)) *out = get_global_size(0);
        }}"""

    def command_line(self) -> list[str]:
        sizes = [",".join(map(str, each)) if each else "NULL" for each in (self.global_size, self.local_size)]
        arguments = [f"{kind[0]}{size}" for kind, size in self.arguments]
        return [self.source(), self.options, str(len(self.global_size)), *sizes, *arguments]


def _near(chance: random.Random, limit: int | None) -> int:
    return max(1, (limit or 1) + chance.choice([-1, 0, 0, 1, 1, chance.randint(-40, 40)]))


def _whole_groups(chance: random.Random, sides: Sequence[int]) -> list[int]:
    return [max(1, side) * chance.randint(1, 3) for side in sides]


def _group(chance: random.Random, device: Profile) -> Launch:
    sides = [chance.choice([1, 2, 3, 4, 8]) for _ in range(chance.randint(0, 2))]
    sides.append(_near(chance, (device.max_work_group_size or 1) // math.prod(sides)))
    chance.shuffle(sides)
    return Launch(_whole_groups(chance, sides), sides)


def _side(chance: random.Random, device: Profile) -> Launch:
    axis, sides = chance.choice([0, 1, 2, 2, 2]), [1, 1, 1]
    sides[axis] = _near(chance, (device.max_work_item_sizes or sides)[axis])
    return Launch(_whole_groups(chance, sides), sides)


def _uniform(chance: random.Random, device: Profile) -> Launch:
    sides = [chance.randint(2, 9) for _ in range(chance.randint(1, 3))]
    totals = _whole_groups(chance, sides)
    totals[chance.randrange(len(sides))] += chance.choice([-1, 0, 1])
    return Launch(totals, sides, options=chance.choice(["", "-cl-std=CL1.2", "-cl-std=CL3.0"]))


def _required(chance: random.Random, device: Profile) -> Launch:
    required = chance.choice([(64, 1, 1), (8, 8, 1), (4, 4, 4), (device.max_work_group_size or 1, 1, 1)])
    sides = list(required)
    sides[chance.randrange(3)] //= chance.choice([1, 1, 2])
    return Launch([2 * each for each in required], chance.choice([sides, sides, None]), required=required)


def _local_memory(chance: random.Random, device: Profile) -> Launch:
    own = chance.choice([0, 0, 4, 100, 4096])
    types = chance.choices(list(LOCAL_TYPES), k=chance.randint(1, 3))
    sizes = [LOCAL_TYPES[each] * chance.randint(1, 50) for each in types[1:]]
    unit = LOCAL_TYPES[types[0]]
    sizes.insert(0, (((device.local_mem_size or 0) - own - sum(sizes)) // unit + chance.randint(-4, 1)) * unit)
    arguments = [(f"local {each}", size) for each, size in zip(types, sizes, strict=True)]
    chance.shuffle(arguments)
    return Launch([8], [8], arguments, own)


def _own_local_memory(chance: random.Random, device: Profile) -> Launch:
    return Launch([8], [8], own_local_bytes=(device.local_mem_size or 0) + 4 * chance.randint(-3, 2))


def _constant_memory(chance: random.Random, device: Profile) -> Launch:
    if chance.random() < 0.5:
        return Launch([8], [8], [("constant uchar", _near(chance, device.max_constant_buffer_size))])
    return Launch([8], [8], [("constant uchar", 64)] * ((device.max_constant_args or 8) + chance.randint(-1, 2)))


def _global_size(chance: random.Random, device: Profile) -> Launch:
    side = chance.choice([256, 1024])
    return Launch([((device.max_global_size or 2**32) // side + chance.randint(-1, 2)) * side], [side])


def _degenerate(chance: random.Random, device: Profile) -> Launch:
    return chance.choice(
        [Launch([], None), Launch([2] * 4, None), Launch([8], [0]), Launch([8, 8], [8, 0]), Launch([0], [8])]
    )


FAMILIES: dict[str, Callable[[random.Random, Profile], Launch]] = {
    "work-items in a group": _group,
    "along one dimension": _side,
    "whole groups": _uniform,
    "required size": _required,
    "local arguments": _local_memory,
    "local variables": _own_local_memory,
    "constant memory": _constant_memory,
    "global size": _global_size,
    "zeros and dimensions": _degenerate,
}
