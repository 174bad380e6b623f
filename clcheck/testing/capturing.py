"""Asks the checker that watches this process for the findings of a stretch of the run."""

import json
import os
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, overload

from clcheck.errors import ClcheckError, UsageError
from clcheck.preload import channel_name, inherited_scope
from clcheck.testing.findings import Finding
from clcheck.testing.running import words

SCOPE = "CLCHECK_SCOPE"
LARGEST_MESSAGE = 1 << 16
LONGEST_NAME = 2000


class NotCheckedError(UsageError):
    """The process was not started by `clcheck run`."""


def is_checked() -> bool:
    """Whether this process runs under `clcheck run`."""
    return bool(channel_name())


# Bound now, because test suites replace the module's names, with mocks or to forbid the use of the network.
_Socket, _getpid, _urandom, _environ = socket.SocketType, os.getpid, os.urandom, os.environ
_dumps, _loads = json.dumps, json.loads


def _ask(verb: str, **arguments: Any) -> list[Finding]:
    connection = _Socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    try:
        connection.settimeout(None)
        connection.connect(f"\0{channel_name()}")
        connection.send(b"findings of " + _dumps([verb, arguments]).encode())
        reply = _loads("".join(map(_loads, iter(lambda: connection.recv(LARGEST_MESSAGE), b""))))
    except (OSError, ValueError) as error:
        raise ClcheckError("the checker does not answer, so this process goes on unchecked") from error
    finally:
        connection.close()
    if "error" in reply:
        raise UsageError(reply["error"])
    return [Finding.from_record(each) for each in reply["findings"]]


class Scope:
    """Open from its creation, for the whole process and the processes that it starts. See runner/scopes.py."""

    def __init__(self, name: str, ignore: Iterable[str] = (), *, shows: bool = False) -> None:
        if not is_checked():
            raise NotCheckedError(
                "this process does not run under clcheck, which has to be in place before the process starts; "
                "start it with 'clcheck run python ...' or 'pytest --clcheck'"
            )
        self.token, self.outer = _urandom(12).hex(), _environ.get(SCOPE, inherited_scope())
        self.taken: list[Finding] = []
        self.is_open = True
        details = {"name": name[:LONGEST_NAME], "parent": self.outer, "pid": _getpid(), "ignore": list(ignore)}
        _ask("open", token=self.token, shows=shows, **details)
        _environ[SCOPE] = self.token

    def so_far(self) -> list[Finding]:
        """Leaves the findings with the checker, which shows them if this process dies before it has."""
        return self.taken + (_ask("peek", token=self.token) if self.is_open else [])

    def take(self) -> list[Finding]:
        """The findings since the last call."""
        found = _ask("take", token=self.token)
        self.taken += found
        return found

    def close(self) -> list[Finding]:
        """Takes the last findings."""
        _environ[SCOPE], self.is_open = self.outer, False
        found = _ask("close", token=self.token)
        self.taken += found
        return found

    def close_abandoned(self, name: str) -> list[Finding]:
        """The findings of a scope within this one, whose process has died."""
        return _ask("close", token=self.token, name=name[:LONGEST_NAME])


class Capture(Sequence[Finding]):
    """The errors and warnings so far, in the order of their first occurrence. It compares equal to a list."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def _now(self) -> list[Finding]:
        return list({each.id: each for each in self._scope.so_far() if each.level != "note"}.values())

    @property
    def rules(self) -> list[str]:
        return [each.rule for each in self._now()]

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | list[Finding]:
        return self._now()[index]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def __eq__(self, other: object) -> bool:
        return self._now() == list(other) if isinstance(other, list | Capture) else NotImplemented

    def __repr__(self) -> str:
        return repr(self._now())


@contextmanager
def capture(name: str = "capture", *, ignore: str | Iterable[str] = ()) -> Iterator[Capture]:
    """The findings of the block. Those of the rules in `ignore` are captured, but do not count against the run."""
    scope = Scope(name, words(ignore))
    try:
        yield Capture(scope)
    finally:
        scope.close()
