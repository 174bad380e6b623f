"""Opens a report's destination so that neither a log is lost nor half a file left."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from clcheck.errors import UsageError
from clcheck.reports.reader import LogError, scan


def _same_file(one: str | int, other: str | int) -> bool:
    try:
        return os.path.samestat(os.stat(one), os.stat(other))
    except OSError:
        return False


def refuse_logs(path: str, logs: Iterable[str]) -> None:
    """Raises if `path` is one of the inputs or any other log, as after `--output *.jsonl`."""
    if path == "-" or not os.path.isfile(path):
        return
    is_log = any(_same_file(path, 0 if log == "-" else log) for log in logs)
    with suppress(LogError):
        is_log = is_log or bool(next(scan(path)))
    if is_log:
        raise UsageError(f"--output {path} would overwrite a log")


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """A stream to `path`, or for '-' to standard output. A file appears whole when the block ends, or not at all."""
    if path == "-" or _same_file(path, 1):
        yield sys.stdout
        sys.stdout.flush()
    elif os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device is not to be replaced
        with open(path, "w", encoding="utf-8") as stream:
            yield stream
    else:
        final = os.path.realpath(path)
        # In a directory of its own the draft gets the usual permissions, which `mkstemp` would not give it.
        with tempfile.TemporaryDirectory(prefix=".clcheck-", dir=os.path.dirname(final)) as folder:
            draft = os.path.join(folder, "report")
            with open(draft, "w", encoding="utf-8") as stream:
                yield stream
            with suppress(FileNotFoundError):
                shutil.copymode(final, draft)
            os.replace(draft, final)
