"""Reads, writes, copies, fills and maps."""

from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.creation import LAYERED_TYPES
from clcheck.model.launch import AXES
from clcheck.model.objects import REF, ROOT
from clcheck.model.opencl import cl
from clcheck.model.transfer import Box, Span, Transfer
from clcheck.rules.api import Problem, rule, sides
from clcheck.rules.buffers import flag_names
from clcheck.rules.geometry import intervals_meet, rectangles_meet

PATTERN_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)
WRITING_MAPS: int = cl.MAP_WRITE | cl.MAP_WRITE_INVALIDATE_REGION
KNOWN_FLAGS = {
    "cl_map_flags": cl.MAP_READ | WRITING_MAPS,
    "cl_mem_migration_flags": cl.MIGRATE_MEM_OBJECT_HOST | cl.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
}


@rule("transfer-range", on=Transfer, code="INVALID_VALUE")
def transfer_range(call: Transfer) -> Iterator[Problem]:
    """A transfer reaches past the end of its buffer, image or SVM allocation, or is empty where it may not be."""
    for span in call.spans:
        end, size = span.start + span.size, span.memory.size
        if end > size:
            yield Problem(
                f"{span.size:,} bytes from offset {span.start:,} end at {end:,}; {span.parameter} has {size:,}",
                "offsets, sizes and pitches are in bytes, not in elements",
                span.parameter,
                actual=end,
                limit=size,
                history=span.memory.history,
            )
    for box in call.boxes:
        for axis, start, length, extent in zip(AXES, box.origin, box.region, box.memory.image_extent, strict=True):
            if start + length > extent > 0:
                yield Problem(
                    f"{length:,} pixels from {start:,} along {axis} end at {start + length:,}; "
                    f"{box.parameter} has {extent:,}",
                    "origin and region are in pixels; an unused coordinate has origin 0 and region 1",
                    box.parameter,
                    actual=start + length,
                    limit=extent,
                    history=box.memory.history,
                )
    if not all(call.region):
        yield Problem(
            f"the region is {sides(call.region)}", "an unused coordinate has region 1", "region", actual=0, limit=1
        )


@transfer_range.also(on=Transfer, refused=True)
def _refused_empty(call: Transfer) -> Iterator[Problem]:
    """Versions of the specification, and drivers, differ about a size of 0."""
    if call.was_refused_with("INVALID_VALUE") and "size" in call and not call["size"]:
        yield Problem("the size is 0, which this driver refuses", "skip an empty transfer", "size", actual=0, limit=1)


def _pitch_problem(name: str, pitch: int, least: int, what: str) -> Problem:
    message = f"{name} is {pitch:,} bytes, less than the {least:,} of {what}"
    return Problem(message, "a pitch is in bytes; 0 means tightly packed", name, actual=pitch, limit=least)


@rule("transfer-pitch", on=Transfer, code="INVALID_VALUE")
def transfer_pitch(call: Transfer) -> Iterator[Problem]:
    """A row or slice pitch is too small for the region, or a slice pitch is not a multiple of the row pitch."""
    if not call.region or not all(call.region):
        return
    width, height, _ = call.region
    for name in [
        each for each in call.positions if each.endswith("row_pitch") and call.function.types[each] == "size_t"
    ]:
        slice_name = name.replace("row", "slice")
        row = width * call.boxes[0].memory.element_size if call.boxes else width
        rows = 1 if call.boxes and call.boxes[0].memory.type == "image1d_array" else height
        row_pitch, slice_pitch = call[name] or row, call[slice_name]
        if row_pitch < row:
            yield _pitch_problem(name, row_pitch, row, "a row")
        elif slice_pitch and call.boxes and call.boxes[0].memory.type not in LAYERED_TYPES:
            message = f"{slice_name} is {slice_pitch:,} for an image without slices, which some drivers refuse"
            yield Problem(message, "pass 0", slice_name, actual=slice_pitch, limit=0, level="warning")
        elif slice_pitch and slice_pitch < row_pitch * rows:
            yield _pitch_problem(slice_name, slice_pitch, row_pitch * rows, "a slice")
        elif slice_pitch and not call.boxes and slice_pitch % row_pitch:
            message = (
                f"{slice_name} is {slice_pitch:,} bytes, which is not a multiple of the row pitch of {row_pitch:,}"
            )
            yield Problem(message, "pad each slice to whole rows", slice_name, actual=slice_pitch, limit=row_pitch)


@transfer_pitch.also(on=Transfer)
def _pitches_within_one_buffer(call: Transfer) -> Iterator[Problem]:
    if call.name == "clEnqueueCopyBufferRect" and call["src_buffer"] == call["dst_buffer"]:
        source, destination = call.rectangle("src"), call.rectangle("dst")
        differ = (source.row_pitch != destination.row_pitch, source.slice_pitch != destination.slice_pitch)
        if any(differ):  # older texts forbid it only if both do
            message = "the source and the destination are one buffer, and have different pitches"
            yield Problem(message, "copy through a second buffer", level=None if all(differ) else "warning")


def _root(span: Span) -> int:
    return span.memory.field(ROOT if span.memory.type == "sub-buffer" else REF)


def _spans_overlap(source: Span, destination: Span) -> bool:
    if _root(source) != _root(destination):
        return False
    first, second = (each.memory.origin + each.start for each in (source, destination))
    if not intervals_meet(first, source.size, second, destination.size):
        return False
    if not source.rectangle or not destination.rectangle:
        return True
    return rectangles_meet(first, source.rectangle, second, destination.rectangle)


def _boxes_overlap(source: Box, destination: Box) -> bool:
    axes = zip(source.origin, source.region, destination.origin, destination.region, strict=True)
    is_plain = all(source.memory.image_extent)
    return source.memory.handle == destination.memory.handle and is_plain and all(intervals_meet(*e) for e in axes)


@rule("copy-overlap", on=Transfer, code="MEM_COPY_OVERLAP")
def copy_overlap(call: Transfer) -> Iterator[Problem]:
    """The source and the destination of a copy share bytes."""
    code = None
    if "src_ptr" in call:
        overlaps = intervals_meet(call["src_ptr"], call["size"], call["dst_ptr"], call["size"])
    elif len(call.boxes) == len(call.spans) == 1:  # between an image and the buffer that holds its data
        image, code = call.boxes[0].memory, "INVALID_MEM_OBJECT"
        overlaps = image.type == "image1d_buffer" and image.field(ROOT) == call.spans[0].memory.ref
    elif "src_buffer" in call and len(call.spans) == 2:
        overlaps = _spans_overlap(*call.spans)
    else:
        overlaps = len(call.boxes) == 2 and _boxes_overlap(*call.boxes)
    if overlaps:
        yield Problem("the source and the destination overlap", "copy through a second buffer", code=code)


@rule("host-access", on=Transfer, code="INVALID_OPERATION")
def host_access(call: Transfer) -> Iterator[Problem]:
    """The host reads, writes or maps a memory object whose CL_MEM_HOST_ flag forbids that."""
    memory = call.objects.get("buffer") or call.objects.get("image")
    if not memory or not memory.flags & (cl.MEM_HOST_NO_ACCESS | cl.MEM_HOST_READ_ONLY | cl.MEM_HOST_WRITE_ONLY):
        return
    maps = call.get("map_flags")
    for verb, does, flags in (
        ("reads", "Read" in call.name or maps & cl.MAP_READ, cl.MEM_HOST_NO_ACCESS | cl.MEM_HOST_WRITE_ONLY),
        ("writes", "Write" in call.name or maps & WRITING_MAPS, cl.MEM_HOST_NO_ACCESS | cl.MEM_HOST_READ_ONLY),
    ):
        if does and (forbidding := memory.flags & flags):
            message = f"the host {verb} a memory object that was created with {flag_names(forbidding)}"
            yield Problem(message, "drop the flag, or copy through another buffer", history=memory.history)


@rule("fill-pattern", on=Transfer, code="INVALID_VALUE")
def fill_pattern(call: Transfer) -> Iterator[Problem]:
    """A fill's pattern is not a power of two of up to 128 bytes, or does not divide the offset and the size."""
    if "pattern_size" not in call:
        return
    size = int(call["pattern_size"])
    if size not in PATTERN_SIZES and not (call.name.endswith("INTEL") and size.bit_count() == 1):
        yield Problem(
            f"the pattern has {size:,} bytes", "it needs 1, 2, 4, 8, 16, 32, 64 or 128", "pattern_size", actual=size
        )
        return
    for name in ("offset", "svm_ptr", "dst_ptr", "size"):
        if name in call and call[name] % size:
            message = f"{name} is {call[name]:,}, which is not a multiple of the pattern's {size} bytes"
            yield Problem(message, "offset and size are in bytes", name, actual=call[name], limit=size)


@rule("transfer-flags", code="INVALID_VALUE")
def transfer_flags(call: Call) -> Iterator[Problem]:
    """The flags of a map exclude one another, or those of a map or a migration are unknown."""
    for name, type_name in call.function.types.items():
        if type_name not in KNOWN_FLAGS:
            continue
        flags = int(call[name])
        if unknown := flags & ~KNOWN_FLAGS[type_name]:
            yield Problem(f"{name} has the unknown bits {unknown:#x}", f"use {type_name} values", name)
        elif flags & cl.MAP_WRITE_INVALIDATE_REGION and flags != cl.MAP_WRITE_INVALIDATE_REGION:
            yield Problem("CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE", "pass it alone", name)
