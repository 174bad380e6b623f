"""The running program: passing signals on, and waiting until the last of its processes has ended."""

import contextlib
import os
import time
from collections.abc import Callable

from clcheck._shim import lib
from clcheck.runner.processes import descendants, read_proc
from clcheck.runner.signals import Signals, Witness
from clcheck.runner.spawn import release_descriptors

GRACE = 3.0  # seconds for a process that has outlived the program to show that it uses OpenCL
LAST_GRACE = 0.5  # for any process, once clcheck has been told to end
POLL = 0.05


def shell_status(wait_status: int) -> int:
    code = os.waitstatus_to_exitcode(wait_status)
    return code if code >= 0 else 128 - code


class Program:
    def __init__(self, command: list[str], start: Callable[[Callable[[], None]], int] | int) -> None:
        """`start` is given what to run in the new process, and returns its id; or it is the id of a running child."""
        self.command = command
        self.status: int | None = None
        self.fatal_signal = 0
        self._told_to_end = False
        self._strangers = descendants()  # a shell may leave clcheck children of its own, as for 2> >(tee FILE)
        lib.become_subreaper()  # so that orphans stay in sight
        self.signals = Signals()
        self.pid = start if isinstance(start, int) else start(self.signals.restore)
        self._strangers.pop(self.pid, None)
        release_descriptors()
        self._witness = Witness()

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._witness.pid:
                    self._witness.pid = 0
                elif ended[0] == self.pid and self.status is None:
                    self.status, self.fatal_signal = shell_status(ended[1]), os.WTERMSIG(ended[1])

    def _pass_on(self, taken: dict[int, bool]) -> None:
        to_group = self._witness.pending()
        if to_group is None:
            to_group = {number for number, is_key in taken.items() if is_key}
        elif to_group:
            spent, self._witness = self._witness, Witness()
            spent.dismiss()
        for number in taken:
            if number not in to_group or os.getpgid(self.pid) != os.getpgrp():
                with contextlib.suppress(PermissionError):  # it may have become another user's
                    os.kill(self.pid, number)

    def wait(self) -> None:
        self._reap()  # one that was started ahead may have ended before its signal was awaited
        while self.status is None:
            if taken := self.signals.take(None):
                self._told_to_end |= bool(self.signals.ending & set(taken))
                self._pass_on(taken)
            self._reap()
        self._witness.dismiss()

    def wait_for_orphans(self, *, is_own: Callable[[int], bool], say: Callable[[str], None]) -> dict[int, str]:
        """Waits for those that have OpenCL loaded, and a while for others, such as a daemon. Returns the rest."""
        started = last_use = time.monotonic()
        announced = False
        while True:
            self._reap()
            left = {pid: name for pid, name in descendants(self._strangers).items() if not is_own(pid)}
            users = [pid for pid in left if b"/libOpenCL" in read_proc(pid, "maps")]
            now = time.monotonic()
            last_use = now if users else last_use
            if not left or now > (started + LAST_GRACE if self._told_to_end else last_use + GRACE):
                self.signals.take(0)
                return left
            if users and not announced and now > started + GRACE:
                say(
                    f"waiting for process {users[0]} ({left[users[0]]}), which has outlived the program and uses OpenCL"
                )
                announced = True
            if ending := self.signals.ending & set(self.signals.take(POLL)):
                self.status = self.status or 128 + min(ending)
                self._told_to_end = True
