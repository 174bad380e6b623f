"""Lays devices' limits out side by side, a row for each device."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from clcheck.model.profile import Profile
from clcheck.targets.limits import unknown_limits
from clcheck.terminal import printable

INT_MAX = 2**31 - 1

_LEGEND = """\
*  does not fit a 32-bit int: query it into a size_t or cl_ulong
?  unknown, and so unchecked
-  does not apply"""


def _number(value: int | None) -> str:
    # The mark has a place of its own, so that digits line up.
    return "? " if value is None else f"{value:,}{'*' if value > INT_MAX else ' '}"


def _sides(sides: Sequence[int | None] | None) -> str:
    return "x ".join(map(_number, sides)) if sides and any(sides) else _number(None)


def _by_attribute(profile: Profile) -> str:
    applies = profile.vendor == "AMD" or profile.max_work_group_size_amd
    return _number(profile.max_work_group_size_amd) if applies else "- "


def _global_size(profile: Profile) -> str:
    """The driver's cap, or else all that the device's size_t holds."""
    if profile.max_global_size is None and profile.address_bits:
        return f"2^{profile.address_bits} - 1*"
    return _number(profile.max_global_size)


_Columns = Mapping[str, Callable[[Profile], str]]

_IDENTITY: _Columns = {
    "OpenCL": lambda each: "{}.{}".format(*each.version) if each.version else "?",
    "groups": lambda each: ", ".join(each.groups) or "-",
    "device": lambda each: each.device or "?",
}
_LIMITS: Mapping[str, _Columns] = {
    "Work-items": {
        "in a group": lambda each: _number(each.max_work_group_size),
        "along each dimension": lambda each: _sides(each.max_work_item_sizes),
        "by attribute": _by_attribute,
        "global size": _global_size,
    },
    "Memory, in bytes": {
        "__constant": lambda each: _number(each.max_constant_buffer_size),
        "__local": lambda each: _number(each.local_mem_size),
        "parameters": lambda each: _number(each.max_parameter_size),
        "one allocation": lambda each: _number(each.max_mem_alloc_size),
    },
    "Other limits": {
        "__constant args": lambda each: _number(each.max_constant_args),
        "non-uniform": lambda each: {True: "yes ", False: "no ", None: "? "}[each.non_uniform_work_group_support],
        "align, bits": lambda each: _number(each.mem_base_addr_align),
        "2D image": lambda each: _sides((each.image2d_max_width, each.image2d_max_height)),
    },
}
_WORK_ITEM_NOTE = """\
'in a group' limits the product of the local sizes, and 'along each dimension' limits each one of them.
'by attribute' replaces 'in a group' for a kernel with reqd_work_group_size. 'global size' is for each dimension."""


def _table(title: str, columns: _Columns, profiles: Sequence[Profile], *, numeric: bool) -> str:
    rows = [[title, *(f"{heading} " for heading in columns)]]
    rows += [[printable(each.name), *(printable(cell(each)) for cell in columns.values())] for each in profiles]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    justify = str.rjust if numeric else str.ljust
    lines = ("  ".join([name.ljust(widths[0]), *map(justify, cells, widths[1:])]) for name, *cells in rows)
    return "\n".join(line.rstrip() for line in lines)


def _details(profile: Profile) -> Iterator[str]:
    yield printable(profile.name)
    facts = {
        "driver": profile.driver,
        "source": profile.source,
        "note": profile.note,
        "past the global size": profile.global_size_note,
        "unchecked": ", ".join(unknown_limits(profile)),
    }
    yield from (f"  {label}: {printable(fact)}" for label, fact in facts.items() if fact)


def render(profiles: Sequence[Profile], *, details: bool) -> str:
    parts = [_table("Devices", _IDENTITY, profiles, numeric=False)]
    parts += [_table(title, columns, profiles, numeric=True) for title, columns in _LIMITS.items()]
    parts += [_WORK_ITEM_NOTE, _LEGEND]
    if details:
        parts += ["\n".join(_details(each)) for each in profiles]
    return "\n\n".join(parts)
