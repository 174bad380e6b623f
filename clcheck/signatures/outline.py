"""Split a program into its top-level declarations, expanding macros only where the result is needed."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clcheck.signatures import doubt
from clcheck.signatures.attributes import without_attributes
from clcheck.signatures.brackets import close
from clcheck.signatures.directives import Assignment, Event
from clcheck.signatures.limits import Budget
from clcheck.signatures.macros import Macros
from clcheck.signatures.packing import without_pragmas
from clcheck.signatures.text import IDENTIFIER

_BOUNDARY = re.compile(r"[;{}]")
_LIKELY_BODY = re.compile(r"\)\s*\{")
_MEMBER = re.compile(r"\.\s*[A-Za-z_]\w*")


class Declaration(NamedTuple):
    text: str  # without its semicolon; for a function, up to the body
    body: str | None  # None unless a function is defined


def without_members(text: str) -> str:
    return _MEMBER.sub(" ", text.replace("->", "."))


class Outline:
    def __init__(self, macros: Macros, keywords: set[str], budget: Budget) -> None:
        """A function body is cut down to its identifiers unless it holds one of `keywords`, which may grow."""
        self._macros = macros
        self._keywords = keywords
        self._budget = budget
        self._text: list[str] = []
        self._body: list[str] | None = None
        self._body_matters = False
        self._braces = 0
        self._doubts = 0

    @property
    def is_incomplete(self) -> bool:
        return self._braces > 0 or bool(without_pragmas(doubt.unmarked("".join(self._text))).strip())

    def declarations(self, events: Iterable[Event]) -> Iterator[Declaration]:
        for is_text, group in itertools.groupby(events, lambda event: isinstance(event, str)):
            if is_text:
                yield from self._read("".join(map(str, group)))
            else:
                for event in group:
                    assert isinstance(event, Assignment)
                    self._macros.assign(*event)

    def _read(self, raw: str) -> Iterator[Declaration]:
        position = 0
        while position < len(raw):
            if self._body is None:
                end = _next_body(raw, position)
                text = self._macros.expand(raw[position:end])
            else:
                end, still_open = close(raw, position, "{", self._braces)
                text = self._body_text(raw[position:end], still_open)
            yield from self._split(text)
            position = end

    def _body_text(self, raw: str, still_open: int) -> str:
        if not self._body_matters and not doubt.is_marked(raw):
            names = self._macros.reachable(IDENTIFIER.findall(without_members(raw)))
            self._body_matters = not self._keywords.isdisjoint(names)
            if not self._body_matters and self._macros.are_transparent(names):
                opened = still_open - self._braces
                return f" {' '.join(names)};" + "{" * opened + "}" * -opened
        self._body_matters |= not self._keywords.isdisjoint(IDENTIFIER.findall(raw))
        return self._macros.expand(raw)

    def _split(self, text: str) -> Iterator[Declaration]:
        position = 0
        while position < len(text):
            self._budget.check_time()
            if self._braces:
                end, self._braces = close(text, position, "{", self._braces)
                (self._text if self._body is None else self._body).append(text[position:end])
                if self._body is not None and not self._braces:
                    yield self._finish()
            elif boundary := _BOUNDARY.search(text, position):
                end = boundary.end()
                self._text.append(text[position : boundary.start()])
                if boundary[0] == "{":
                    self._open_brace()
                else:
                    yield self._finish()
            else:
                end = len(text)
                self._text.append(text[position:])
            position = end

    def _open_brace(self) -> None:
        head = without_attributes(without_pragmas(doubt.unmarked("".join(self._text))))
        self._braces = 1
        if head.rstrip().endswith(")") and "=" not in head.partition("(")[0]:
            self._body = []
        else:
            self._text.append("{")

    def _finish(self) -> Declaration:
        text, body = "".join(self._text), "".join(self._body or ())
        doubts_in_body = doubt.depth_after(text, self._doubts)
        declaration = Declaration(
            doubt.standalone(text, self._doubts), None if self._body is None else doubt.standalone(body, doubts_in_body)
        )
        self._doubts = doubt.depth_after(body, doubts_in_body)
        self._text, self._body, self._body_matters = [], None, False
        return declaration


def _next_body(raw: str, start: int) -> int:
    """Just past the next brace that looks like the start of a function body and is in no macro's arguments."""
    depth, position = 0, start
    for match in _LIKELY_BODY.finditer(raw, start):
        depth += raw.count("(", position, match.end()) - raw.count(")", position, match.end())
        position = match.end()
        if depth <= 0:
            return position
    return len(raw)
