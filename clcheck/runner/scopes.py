"""Scopes: stretches of a run, such as one test, whose findings the program itself asks for.

clcheck.testing opens one with a request, and puts its token in CLCHECK_SCOPE, which comes with every question.
"""

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from clcheck.errors import UsageError
from clcheck.runner.output import Output
from clcheck.settings import Settings

Record = dict[str, Any]
PIECE = 1 << 14  # characters of a reply that surely fit in one message


class Scope:
    def __init__(
        self, name: str, parent: "Scope | None" = None, pid: int = 0, ignore: Sequence[str] = (), shows: bool = False
    ) -> None:
        self.name, self.parent, self.pid, self.ignore = name, parent, pid, ignore
        self.shows = shows  # whether the program shows its findings to the user, in place of the checker

    def lineage(self) -> Iterator["Scope"]:
        yield self
        if self.parent:
            yield from self.parent.lineage()


class Scopes:
    def __init__(self, settings: Settings, output: Output) -> None:
        self.settings, self.output = settings, output
        self._by_token: dict[str, Scope] = {}
        self._waiting: dict[Scope, list[Record]] = {}  # for each open scope, what the program has yet to take

    def find(self, token: str, pid: int) -> Scope:
        named = self._by_token.setdefault(token, Scope(token))
        # A test that empties its environment is left with no token, or with the one that its process inherited.
        own = [each for each in self._waiting if each.pid == pid and (not token or named in each.lineage())]
        return own[-1] if own else named

    def _recipients(self, scope: Scope) -> Iterator[Scope]:
        """A process may outlive the scope that it inherited. Its findings then go to the enclosing one."""
        for each in scope.lineage():
            if each in self._waiting:
                yield each
                if each.shows:
                    return

    def ignores(self, scope: Scope, rule: str) -> bool:
        return any(fnmatchcase(rule, pattern) for each in self._recipients(scope) for pattern in each.ignore)

    def deliver(self, scope: Scope, record: Record, *, is_ignored: bool) -> bool:
        """Returns whether the program will show the finding."""
        recipients = list(self._recipients(scope))
        verdict = {"ignored": is_ignored, "fails": not is_ignored and self.settings.fails_on(record["level"])}
        for each in recipients:
            self._waiting[each].append(record | verdict)
        return any(each.shows for each in recipients)

    def _open(self, token: str, name: str, parent: str, pid: int, ignore: list[str], shows: bool) -> list[Record]:
        self.settings.check_rules(dict.fromkeys(ignore, name))
        scope = self._by_token[token] = Scope(name, self._by_token.get(parent), pid, ignore, shows)
        self._waiting[scope] = []
        return []

    def _peek(self, token: str) -> list[Record]:
        return self._waiting.get(self._by_token[token], [])

    def _take(self, token: str) -> list[Record]:
        waiting = self._peek(token)
        taken, waiting[:] = list(waiting), []
        return taken

    def _close(self, token: str, name: str | None = None) -> list[Record]:
        """Also closes the scopes within it, whose process may have died; with `name`, only those of that name."""
        scope = self._by_token[token]
        inside = [each for each in self._waiting if scope in each.lineage()]
        closing = [each for each in inside if name is None or any(outer.name == name for outer in each.lineage())]
        left = {each: self._waiting.pop(each) for each in closing}
        return [record for each, records in left.items() if each is scope or each.shows for record in records]

    def answer(self, request: str) -> list[str]:
        """The reply to one of clcheck.testing's requests: JSON, in pieces."""
        verbs: dict[str, Any] = {"open": self._open, "peek": self._peek, "take": self._take, "close": self._close}
        try:
            verb, arguments = json.loads(request)
            reply = json.dumps({"findings": verbs[verb](**arguments)})
        except UsageError as error:
            reply = json.dumps({"error": str(error)})
        except (ValueError, LookupError, TypeError):
            reply = json.dumps({"error": "the program and 'clcheck run' use different versions of clcheck"})
        return [reply[start : start + PIECE] for start in range(0, len(reply), PIECE)]

    def show_rest(self) -> None:
        """A program that crashed, perhaps of that very fault, has not shown its last findings."""
        terminal = Output(None, quiet=self.output.quiet)
        for scope in list(self._waiting):
            for record in self._waiting.pop(scope):
                terminal.finding(record, show=scope.shows and not record["ignored"])
