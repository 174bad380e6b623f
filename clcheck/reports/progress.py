"""A line on the terminal that shows how far long work has come."""

import time
from collections.abc import Iterator
from typing import TextIO, TypeVar

Item = TypeVar("Item")

_DELAY = 0.5  # seconds; short work shows nothing
_INTERVAL = 0.1
_STRIDE = 512  # items between looks at the clock


class Progress:
    """Silent unless `stream` is a terminal."""

    def __init__(self, stream: TextIO | None) -> None:
        self._terminal = stream if stream is not None and stream.isatty() else None
        self._due = time.monotonic() + _DELAY
        self._visible = False

    def track(self, items: Iterator[Item], label: str, total: int | None = None) -> Iterator[Item]:
        return items if self._terminal is None else self._tracked(items, label, f" of {total:,}" if total else "")

    def _tracked(self, items: Iterator[Item], label: str, tail: str) -> Iterator[Item]:
        for index, item in enumerate(items):
            if index % _STRIDE == 0 and time.monotonic() >= self._due:
                self._draw(f"{label} {index + 1:,}{tail}")
            yield item

    def show(self, phase: str) -> None:
        """Names a phase that cannot count its steps, if the work has been long enough to show."""
        if self._visible:
            self._draw(phase)

    def _draw(self, text: str) -> None:
        print(f"\rclcheck: {text}\x1b[K", end="", file=self._terminal, flush=True)
        self._due = time.monotonic() + _INTERVAL
        self._visible = True

    def close(self) -> None:
        """Erases the line, and shows no other."""
        if self._visible:
            print("\r\x1b[K", end="", file=self._terminal, flush=True)
        self._terminal, self._visible = None, False
