"""Types, and how OpenCL C lays them out. None is unknown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clcheck.signatures.scalars import ADDRESS_SIZED, SIZES, builtin_size

_IMAGE_SHAPES = ("1d", "1d_array", "1d_buffer", "3d")
_OPAQUE_KINDS = {
    **{f"image{shape}_t": "image" for shape in _IMAGE_SHAPES},
    **{f"image2d{a}{m}{d}_t": "image" for a in ("", "_array") for m in ("", "_msaa") for d in ("", "_depth")},
    "sampler_t": "sampler",
    "queue_t": "queue",
    "void": "scalar",
    "bool": "scalar",  # its size is the implementation's choice
}
_ATOMICS = {f"atomic_{name}": name for name in ("int", "uint", "long", "ulong", "float", "double")}
BUILTIN_NAMES = frozenset({*SIZES, *ADDRESS_SIZED, *_OPAQUE_KINDS, *_ATOMICS})


class Layout:
    """Mutable, because a typedef can name a struct before the struct is defined."""

    def __init__(self, size: int | None = None, alignment: int | None = None) -> None:
        self.size = size
        self.alignment = alignment
        self.members: Sequence[Type] | None = None


class Type(NamedTuple):
    kind: str  # scalar (vectors too), enum, struct, union, array, pointer, function, image, sampler, queue or unknown
    name: str  # as written
    resolved: str  # without typedefs
    layout: Layout
    element: "Type | None" = None  # of an array or a pointer
    length: int | None = None
    unsized: bool = False  # an array declared with []
    qualifiers: frozenset[str] = frozenset()
    doubtful: bool = False  # the compiler may see another kind of type here, or other qualifiers
    sure_qualifiers: frozenset[str] = frozenset()  # those that hold even so

    def qualified(self, qualifiers: frozenset[str]) -> "Type":
        if not qualifiers:
            return self
        element = self.element.qualified(qualifiers) if self.kind == "array" and self.element else self.element
        return self._replace(
            qualifiers=self.qualifiers | qualifiers, sure_qualifiers=self.sure_qualifiers | qualifiers, element=element
        )

    def in_doubt(self) -> "Type":
        return self._replace(layout=Layout(), doubtful=True, sure_qualifiers=frozenset())


class Member(NamedTuple):
    type: Type
    packed: bool
    aligned: int | None  # what its attributes ask for, or 1


def builtin_type(name: str, address_bits: int) -> Type:
    if name not in BUILTIN_NAMES:
        return Type("unknown", name, name, Layout(), doubtful=True)
    size = builtin_size(_ATOMICS.get(name, name), address_bits)
    return Type(_OPAQUE_KINDS.get(name, "scalar"), name, name, Layout(size, size))


def pointer_to(pointee: Type, address_bits: int) -> Type:
    # Pointers to local and private memory are narrower on some devices.
    size = address_bits // 8 if pointee.sure_qualifiers & {"global", "constant"} else None
    return Type("pointer", f"{pointee.name}*", f"{pointee.resolved}*", Layout(size, size), pointee)


def array_of(element: Type, length: int | None, unsized: bool = False) -> Type:
    if length is not None and length < 0:
        length = None
    size, alignment = element.layout.size, element.layout.alignment
    total = None if size is None or length is None or not alignment or size % alignment else size * length
    dimension = f"[{'' if length is None else length}]"
    name, resolved = (re.sub(r"(?=\[)|$", dimension, each, count=1) for each in (element.name, element.resolved))
    return element._replace(
        kind="array",
        name=name,
        resolved=resolved,
        layout=Layout(total, alignment),
        element=element,
        length=length,
        unsized=unsized,
    )


def lay_out(members: Sequence[Member], is_union: bool, aligned: int, pack_limit: float) -> tuple[int, int] | None:
    """The size and alignment of a struct or union."""
    end, alignment = 0, aligned
    for member in members:
        size = 0 if member.type.unsized else member.type.layout.size
        natural = member.type.layout.alignment
        if size is None or natural is None or member.aligned is None:
            return None
        needed = int(min(max(1 if member.packed else natural, member.aligned), pack_limit))
        end = max(end, size) if is_union else _round_up(end, needed) + size
        alignment = max(alignment, needed)
    return _round_up(end, alignment), alignment


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple
