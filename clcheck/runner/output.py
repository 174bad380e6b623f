"""Where a run's records go: the log, through structlog, and standard error as text."""

import contextlib
import os
import select
import sys
import threading
from typing import Any

from clcheck.model.lazy import lazy
from clcheck.reports.text import render_finding, render_summary, use_colour
from clcheck.terminal import printable

SCHEMA = 1
# structlog imports these if they are installed, for renderers that the log does not use; rich alone doubles its cost.
UNUSED_EXTRAS = ("rich", "better_exceptions", "twisted")

_importing = threading.Lock()


def _write_some(descriptor: int, data: bytes) -> bytes:
    """Returns what is left. Waits for room even if the program has made a descriptor that it shares non-blocking."""
    try:
        return data[os.write(descriptor, data) :]
    except BlockingIOError:
        select.select([], [descriptor], [])
        return data


def import_structlog() -> Any:
    with _importing:
        absent = dict.fromkeys(name for name in UNUSED_EXTRAS if name not in sys.modules)
        sys.modules.update(absent)  # type: ignore[arg-type]
        try:
            import structlog
        finally:
            for name in absent:
                del sys.modules[name]
    return structlog


class LogFile:
    """A structlog logger. What is flushed goes out in one write, so it is on disk before the driver gets the call."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.lines: list[str] = []
        self.is_torn = False

    def msg(self, line: str) -> None:
        self.lines.append(line)

    def flush(self) -> None:
        data, self.lines = "\n".join([*[""] * self.is_torn, *self.lines, ""]).encode(), []
        while data:
            data = _write_some(self.descriptor, data)
            self.is_torn = bool(data)


class Output:
    def __init__(self, log: int | None, *, quiet: bool) -> None:
        self.log, self.quiet = None if log is None else LogFile(log), quiet
        self.colour = use_colour(sys.stderr)
        self.failures: dict[str, str] = {}

    @lazy
    def logger(self) -> Any:
        structlog = import_structlog()
        steps: list[Any] = [structlog.processors.JSONRenderer(check_circular=False)]
        return structlog.BoundLogger(self.log, steps, {"schema": SCHEMA, "host": os.uname().nodename})

    @lazy
    def _stamp(self) -> Any:
        return import_structlog().processors.TimeStamper(fmt="iso")

    def write(self, event: str, *records: dict[str, Any]) -> None:
        if not (self.log and records):
            return
        logger = self.logger.bind(**self._stamp(None, event, {}))  # once, since they go out at once
        for record in records:
            logger.msg(event, **record)
        try:
            self.log.flush()
        except OSError as error:
            self.fail("log", f"cannot write the log: {error.strerror}")

    def _print(self, text: str) -> None:
        # A closed or full standard error must not end the run.
        with contextlib.suppress(OSError):
            data = f"{text}\n".encode(errors="backslashreplace")
            while data:
                data = _write_some(2, data)

    def say(self, sentence: str) -> None:
        self._print(f"clcheck: {printable(sentence)}")

    def fail(self, source: str, sentence: str) -> None:
        """One of clcheck's own failures; only the first from each source is kept."""
        self.failures.setdefault(source, sentence)

    def finding(self, record: dict[str, Any], *, show: bool) -> None:
        self.write("violation", record)
        if show and record["level"] != "note" and not self.quiet:
            self._print(render_finding(record, colour=self.colour))

    def closing(self, summary: dict[str, Any], kernels: list[dict[str, Any]]) -> None:
        if not self.quiet or summary["failures"]:
            self._print(render_summary(summary, kernels, colour=self.colour))
