"""The program's processes: starting them, passing signals on, and waiting until the last has ended."""

import contextlib
import os
import signal
import time
from collections.abc import Callable

from clcheck._shim import lib
from clcheck.errors import NotExecutableError, NotFoundError

ENDING = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
PASSED_ON = {*ENDING, signal.SIGUSR1, signal.SIGUSR2}
GRACE = 3.0  # seconds for a process that has outlived the program to show that it uses OpenCL
POLL = 0.05


def locate(name: str) -> str:
    candidates = [name] if "/" in name else [os.path.join(folder or ".", name) for folder in os.get_exec_path()]
    present = [each for each in candidates if name and os.path.exists(each)]
    for each in present:
        if os.path.isfile(each) and os.access(each, os.X_OK):
            return each
    if present:
        raise NotExecutableError(
            f"cannot run {name}: it is {'a directory' if os.path.isdir(present[0]) else 'not executable'}"
        )
    raise NotFoundError(f"{name} was not found" + (f"; did you mean ./{name}?" if os.path.isfile(name) else ""))


def _proc(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return file.read()
    except OSError:
        return b""


def _descendants() -> dict[int, str]:
    """The names of the living ones, by process id."""
    children: dict[int, list[tuple[int, str]]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        name, _, rest = _proc(pid, "stat").partition(b"(")[2].rpartition(b") ")
        fields = rest.split()
        if fields and (fields[0] != b"Z" or int(fields[17]) > 1):  # a zombie may have threads left
            children.setdefault(int(fields[1]), []).append((pid, os.fsdecode(name)))
    found = list(children.get(os.getpid(), ()))
    for pid, _ in found:
        found += children.get(pid, ())
    return dict(found)


class Witness:
    """A process beside the program, with every signal blocked. A signal that it has too was sent to the whole
    process group, as by Ctrl-C, and has reached the program already."""

    def __init__(self) -> None:
        lifeline, self._end = os.pipe()
        quiet = [(os.POSIX_SPAWN_DUP2, lifeline, 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        self.pid = 0
        with contextlib.suppress(OSError):
            self.pid = os.posix_spawn(
                "/bin/cat", ["clcheck-witness"], {}, file_actions=[*quiet, (os.POSIX_SPAWN_DUP2, 1, 2)]
            )
        os.close(lifeline)

    def has(self, number: int) -> bool:
        time.sleep(0.02)  # the sender may not have got round to it yet
        masks = [line.split()[1] for line in _proc(self.pid, "status").splitlines() if line[3:7] == b"Pnd:"]
        return any(int(mask, 16) >> (number - 1) & 1 for mask in masks)

    def dismiss(self) -> None:
        os.close(self._end)


class Program:
    def __init__(self, path: str, command: list[str], environment: dict[bytes, bytes]) -> None:
        self.command = command
        self.status: int | None = None
        self.was_signalled = False
        self.error: OSError | None = None
        lib.become_subreaper()  # so that orphans stay in sight
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self._watched = {each for each in PASSED_ON if signal.getsignal(each) != signal.SIG_IGN} | {signal.SIGCHLD}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, self._watched)
        try:
            # Python ignores these two, and the program would inherit that.
            self.pid = os.posix_spawn(
                path, command, environment, setsigmask=mask, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ)
            )
        except OSError as error:
            self.error, self.status = error, NotExecutableError.exit_status
        self._witness = Witness()

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.status, self.was_signalled = code if code >= 0 else 128 - code, code < 0

    def _pass_on(self, number: int) -> None:
        if self._witness.has(number):
            self._witness.dismiss()
            self._witness = Witness()
            if os.getpgid(self.pid) == os.getpgrp():
                return
        os.kill(self.pid, number)

    def wait(self) -> bool:
        """Returns whether clcheck was told to end."""
        told_to_end = False
        while self.status is None:
            number = signal.sigwaitinfo(self._watched).si_signo
            if number != signal.SIGCHLD:
                told_to_end |= number in ENDING
                self._pass_on(number)
            self._reap()
        return told_to_end

    def wait_for_orphans(
        self, *, patient: bool, is_own: Callable[[int], bool], say: Callable[[str], None]
    ) -> dict[int, str]:
        """Waits for those that have OpenCL loaded, and a while for others, such as a build's daemon. Returns the rest."""
        started = last_use = time.monotonic()
        announced = False
        while True:
            self._reap()
            left = {pid: name for pid, name in _descendants().items() if pid != self._witness.pid and not is_own(pid)}
            users = [pid for pid in left if b"OpenCL" in _proc(pid, "maps")]
            now = time.monotonic()
            last_use = now if users else last_use
            if not left or not patient or now > last_use + GRACE:
                return left
            if users and not announced and now > started + GRACE:
                say(
                    f"waiting for process {users[0]} ({left[users[0]]}), which has outlived the program and uses OpenCL"
                )
                announced = True
            arrived = signal.sigtimedwait(self._watched, POLL)
            if arrived and arrived.si_signo in ENDING:
                self.status = self.status or 128 + arrived.si_signo
                return left
