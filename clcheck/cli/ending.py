"""Ends a process whose daemon threads still run, as a checker's do: they take questions, import, and read sources.

Python's teardown frees what they use, such as the import lock, and one that wakes then crashes the process. They cannot
all be waited for, so this does what an exit owes to plugins, and leaves out the teardown.
"""

import atexit
import contextlib
import gc
import io
import os
from collections.abc import Callable

WRITERS = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}


def _flush_files(complain: Callable[[str], None]) -> None:
    gc.unfreeze()  # or what was there before the first question would not be listed
    failures = {}
    for file in [each for each in gc.get_objects() if type(each) in WRITERS]:
        try:
            with contextlib.suppress(ValueError):  # closed or detached
                file.flush()
        except OSError as error:
            failures[getattr(file, "name", "a file")] = error.strerror
    for name, reason in failures.items():
        complain(f"cannot write {name}: {reason}")


def skip_teardown(status: int, complain: Callable[[str], None]) -> None:
    """Takes effect at exit, once Python has waited for the threads that are no daemons."""

    def leave() -> None:
        try:
            atexit.unregister(leave)
            atexit._run_exitfuncs()
            _flush_files(complain)
        finally:
            os._exit(status)

    atexit.register(leave)
