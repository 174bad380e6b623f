"""A program's source, read at most once: when a rule first needs it, or ahead of that while the driver builds."""

import contextlib
import re
import threading
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

from clcheck.signatures import SourceError, SourceInfo

_reading = threading.Lock()  # the parsers share their tables


def is_any_being_read() -> bool:
    return _reading.locked()


def _in_background(work: Callable[[], object]) -> None:
    """One job at a time, so that a source that is needed never waits behind many that are not."""

    def try_it() -> None:
        with _reading, contextlib.suppress(Exception):  # a question that needs the source meets it again
            work()

    if not is_any_being_read():
        with contextlib.suppress(RuntimeError):  # short of threads
            threading.Thread(target=try_it, daemon=True).start()


@cache
def import_parsers_ahead() -> None:
    _in_background(partial(import_module, "clcheck.signatures.reader"))


class Reader:
    """`parse` may run in any thread. `note_unchecked` is called only if the source turns out to be needed."""

    def __init__(self, source: str, parse: Callable[[], SourceInfo], note_unchecked: Callable[[str], None]) -> None:
        self._source, self._parse, self._note_unchecked = source, parse, note_unchecked
        self._outcome: SourceInfo | str | None = None

    def _read(self) -> None:
        try:
            self._outcome = self._outcome or self._parse()
        except SourceError as error:
            kernel = re.search(r"\bkernel\b[^;{]*?\bvoid\s+(\w+)", self._source[:1_000_000])
            program = f"the program with kernel {kernel[1]!r}" if kernel else "a program"
            self._outcome = f"struct sizes and program-scope __constant data of {program}: {error}"

    def read_ahead(self) -> None:
        if not self._outcome:
            _in_background(self._read)

    def __call__(self) -> SourceInfo | None:
        """None if the source cannot be read."""
        if not self._outcome:
            with _reading:
                self._read()
        if isinstance(self._outcome, str):
            self._note_unchecked(self._outcome)
            return None
        return self._outcome
