"""The signals that clcheck takes on the program's behalf, and passes on once."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator

from clcheck.runner.processes import read_proc

ENDING = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
PASSED_ON = {*ENDING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGABRT}
LOSS = signal.SIGURG  # queued by a shim that cannot reach the checker
WATCHED = {*PASSED_ON, LOSS, signal.SIGCHLD}
SI_QUEUE, SI_KERNEL = -1, 0x80
SETTLING = 0.02  # seconds for a sender to get round to the rest of the process group


@contextlib.contextmanager
def signals_held() -> Iterator[None]:
    """Threads that start in here, as when a plugin imports numpy, never take a signal that is for the program."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class Witness:
    """A process beside the program, with the signals blocked. One that it has too was sent to the whole process
    group, as by Ctrl-C, and has reached the program already. Its name keeps it clear of `pkill clcheck`."""

    def __init__(self) -> None:
        lifeline, self._end = os.pipe()
        quiet = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_WRONLY, 0) for each in (1, 2)]
        self.pid = 0
        with contextlib.suppress(OSError):
            actions = [(os.POSIX_SPAWN_DUP2, lifeline, 0), *quiet]
            self.pid = os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=actions)
        os.close(lifeline)

    def pending(self) -> set[int] | None:
        """None where there is no telling, as in some sandboxes."""
        for line in read_proc(self.pid, "status").splitlines():
            if line.startswith(b"ShdPnd:"):
                return {each for each in PASSED_ON if int(line.split()[1], 16) >> (each - 1) & 1}
        return None

    def dismiss(self) -> None:
        os.close(self._end)
        if self.pid:
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)


class Signals:
    def __init__(self) -> None:
        self._ignored = {each for each in WATCHED if signal.getsignal(each) == signal.SIG_IGN}
        self.ending = ENDING - self._ignored
        self.lost: dict[int, None] = {}  # the processes that have said that they go unchecked
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # or there would be no exit status to collect
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)

    def restore(self) -> None:
        """In the program's process: undoes what clcheck and Python have changed."""
        for number in (signal.SIGINT, signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_IGN if number in self._ignored else signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)

    def take(self, timeout: float | None) -> dict[int, bool]:
        """Waits for any signal. Returns those for the program, each with whether it came from the terminal."""
        taken = {}
        arrived = signal.sigwaitinfo(WATCHED) if timeout is None else signal.sigtimedwait(WATCHED, timeout)
        if arrived and arrived.si_signo in PASSED_ON:
            time.sleep(SETTLING)
        while arrived:
            if arrived.si_signo in PASSED_ON:
                is_key = arrived.si_signo in (signal.SIGINT, signal.SIGQUIT) and arrived.si_code == SI_KERNEL
                taken[arrived.si_signo] = is_key
            elif (arrived.si_signo, arrived.si_code) == (LOSS, SI_QUEUE):
                self.lost[arrived.si_pid] = None
            arrived = signal.sigtimedwait(WATCHED, 0)
        return taken
