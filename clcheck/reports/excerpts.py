"""A few lines of source around a frame. A log can name any path, so reading is cautious and bounded."""

import os
from collections.abc import Callable
from functools import lru_cache

from clcheck.reports.wording import Record

_CONTEXT = 3
_LONGEST_FILE = 4 << 20
_LONGEST_LINE = 200
_CACHED_FILES = 8


def _read_lines(path: str) -> list[bytes]:
    if not os.path.isfile(path):  # opening a pipe would wait, and opening a device may act on it
        return []
    try:
        with open(path, "rb") as stream:
            content = stream.read(min(os.path.getsize(path), _LONGEST_FILE))
    except OSError:
        return []
    return [] if b"\0" in content else content.splitlines()


def _shown(line: bytes) -> str:
    text = line.decode("utf-8-sig", errors="replace").expandtabs(4)
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}..."


def excerpt_reader() -> Callable[[Record | None], list[tuple[int, str]]]:
    """A function from a frame to its numbered lines, if there are any. Its cache lasts for one report."""
    read_lines = lru_cache(_CACHED_FILES)(_read_lines)

    def excerpt(frame: Record | None) -> list[tuple[int, str]]:
        if not (frame and frame.get("file") and frame.get("line")):
            return []
        lines, centre = read_lines(frame["file"]), frame["line"]
        if not 0 < centre <= len(lines):
            return []
        numbers = range(max(1, centre - _CONTEXT), min(len(lines), centre + _CONTEXT) + 1)
        return [(number, _shown(lines[number - 1])) for number in numbers]

    return excerpt
