"""Finds the program and starts it as a shell would, with the descriptors that clcheck was given."""

import contextlib
import errno
import os
from collections.abc import Callable

from clcheck.errors import NotExecutableError, NotFoundError


def locate(name: str) -> str:
    candidates = [name] if "/" in name else [os.path.join(folder or ".", name) for folder in os.get_exec_path()]
    present = [each for each in candidates if name and os.path.exists(each)]
    for each in present:
        if os.path.isfile(each) and os.access(each, os.X_OK):
            return each
    if present:
        what = "a directory" if os.path.isdir(present[0]) else "not executable"
        raise NotExecutableError(f"cannot run {name}: it is {what}")
    hint = f"; did you mean ./{name}?" if os.path.isfile(name) else ""
    raise NotFoundError(f"{name or 'a program with an empty name'} was not found{hint}")


def reserve_standard_descriptors() -> None:
    """The log must not take the place of a closed standard error. The program still finds it closed."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


def release_descriptors() -> None:
    """Leaves the program the only holder of what it inherited, so that the other end sees when it closes one."""
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    os.dup2(2, 1)  # what a plugin prints stays out of the program's output
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):  # the listing's own is among them
            if descriptor > 2 and os.get_inheritable(descriptor):
                os.close(descriptor)


def _first_line(path: str) -> bytes | None:
    """None unless the file is text."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        start = file.read(256)
        if b"\0" not in start:
            return start.partition(b"\n")[0]
    return None


def _execute(path: str, command: list[str], environment: dict[bytes, bytes]) -> None:
    try:
        os.execve(path, command, environment)
    except OSError as error:
        if error.errno != errno.ENOEXEC or _first_line(path) is None:
            raise
        os.execve("/bin/sh", ["sh", "--", path, *command[1:]], environment)  # a script without #!


def _reason(path: str, number: int) -> str:
    if number != errno.ENOENT:
        return os.strerror(number)
    line = _first_line(path)
    return f"its interpreter {os.fsdecode(line[2:].strip(b' '))!r} is missing" if line else "its loader is missing"


def spawn(path: str, command: list[str], environment: dict[bytes, bytes], prepare: Callable[[], None]) -> int:
    """posix_spawn would leave the C library's own signals ignored, and cannot put an ignored SIGCHLD back."""
    outcome, report = os.pipe()
    if not (pid := os.fork()):
        try:
            prepare()
            _execute(path, command, environment)
        except OSError as error:
            os.write(report, b"%d" % (error.errno or 0))
        finally:
            os._exit(NotExecutableError.exit_status)
    os.close(report)
    number = os.read(outcome, 16)
    os.close(outcome)
    if number:
        os.waitpid(pid, 0)
        raise NotExecutableError(f"cannot run {command[0]}: {_reason(path, int(number))}")
    return pid
