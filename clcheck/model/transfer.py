"""Calls that read, write, copy, fill or map memory."""

import math
from typing import NamedTuple

from clcheck.model.call import LONGEST_LIST, Call
from clcheck.model.lazy import lazy
from clcheck.model.objects import Object


class Rectangle(NamedTuple):
    """Rows and slices in linear memory, with the defaults for pitches of 0 filled in."""

    origin: tuple[int, ...]
    region: tuple[int, ...]
    row_pitch: int
    slice_pitch: int

    @property
    def start(self) -> int:
        return self.origin[2] * self.slice_pitch + self.origin[1] * self.row_pitch + self.origin[0]

    @property
    def size(self) -> int:
        width, height, depth = self.region
        return (depth - 1) * self.slice_pitch + (height - 1) * self.row_pitch + width if all(self.region) else 0

    @property
    def is_well_formed(self) -> bool:
        """Whether its own rows and slices keep clear of one another."""
        return self.row_pitch >= self.region[0] and self.slice_pitch >= self.row_pitch * self.region[1]


class Span(NamedTuple):
    """The bytes that a transfer touches in a buffer or an SVM allocation."""

    parameter: str
    memory: Object
    start: int
    size: int
    rectangle: Rectangle | None = None


class Box(NamedTuple):
    """The pixels that a transfer touches in an image."""

    parameter: str
    memory: Object
    origin: tuple[int, ...]
    region: tuple[int, ...]


class Transfer(Call):
    functions = (
        "clEnqueue((Read|Write|Copy|Fill|Map)(Buffer|Image).*"
        "|SVM(Memcpy|MemFill|Map|MigrateMem)(ARM)?|(Memcpy|MemFill|Memset|MigrateMem|MemAdvise)INTEL)"
    )

    @lazy
    def region(self) -> tuple[int, ...]:
        return self.trace.array(self["region"], 3) if "region" in self else ()

    def _origin(self, side: str) -> tuple[int, ...]:
        return self.trace.array(self.get(f"{side}_origin", "origin"), 3)

    def rectangle(self, side: str) -> Rectangle:
        row_pitch = self[f"{side}_row_pitch"] or self.region[0]
        slice_pitch = self[f"{side}_slice_pitch"] or self.region[1] * row_pitch
        return Rectangle(self._origin(side), self.region, row_pitch, slice_pitch)

    @lazy
    def boxes(self) -> list[Box]:
        return [
            Box(name, memory, self._origin(name.partition("_")[0]), self.region)
            for name, memory in self.objects.items()
            if name.endswith("image") and memory.is_image
        ]

    def _buffer_span(self, name: str, buffer: Object) -> Span:
        side = name.partition("_")[0]
        if self.name.endswith("Rect"):
            rectangle = self.rectangle(side)
            return Span(name, buffer, rectangle.start, rectangle.size, rectangle)
        if "size" in self:
            size = self["size"]
        else:
            size = math.prod(self.region) * self.boxes[0].memory.element_size if self.boxes else 0
        return Span(name, buffer, self.get(f"{side}_offset", "offset"), size)

    @lazy
    def pointers(self) -> list[tuple[str, int, int]]:
        """The parameter, address and size of each pointer that may be SVM or USM."""
        if "svm_pointers" in self:
            count = min(int(self["num_svm_pointers"]), LONGEST_LIST) if self["svm_pointers"] else 0
            sizes = self.trace.array(self["sizes"], count) if self["sizes"] else (0,) * count
            addresses = self.trace.array(self["svm_pointers"], count)
            return [("svm_pointers", *each) for each in zip(addresses, sizes, strict=True)]
        names = ("src_ptr", "dst_ptr", "svm_ptr", "ptr") if len(self.objects) == 1 else ()
        return [(name, self[name], self["size"]) for name in names if name in self]

    @lazy
    def spans(self) -> list[Span]:
        spans = [
            self._buffer_span(name, memory)
            for name, memory in self.objects.items()
            if name.endswith("buffer") and memory.is_buffer
        ]
        for name, pointer, size in self.pointers:
            allocation = self.find_allocation(pointer)
            if allocation.referenced:
                spans.append(Span(name, allocation, allocation.offset, size))
        return spans
