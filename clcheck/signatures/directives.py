"""Preprocessing directives: which text the compiler sees, and where the macros change.

pcpp's own directive loop splits every line into tokens and knows only true and false. This one copies text in bulk,
and follows each branch that a condition on an unknown macro leaves open.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clcheck.signatures import doubt, limits, packing
from clcheck.signatures.api import SourceError
from clcheck.signatures.conditions import Outcome, evaluate_condition
from clcheck.signatures.includes import File, Includes
from clcheck.signatures.macros import Macros
from clcheck.signatures.predefined import Alternatives
from clcheck.signatures.text import IDENTIFIER, literal_bytes

_DIRECTIVE = re.compile(r"\n[ \t]*#[ \t]*(\w*)(.*)")
_DEFINED_TEST = {"ifdef": "defined ", "ifndef": "!defined ", "elifdef": "defined ", "elifndef": "!defined "}
_NOT_DEFINED = re.compile(r"!\s*defined[\s(]+(\w+)[\s)]*")


class Assignment(NamedTuple):
    name: str
    alternatives: Alternatives


Event = str | Assignment  # text with its macros unexpanded, or a change to a macro


class _Directive(NamedTuple):
    name: str
    argument: str


class _Branch(NamedTuple):
    condition: str
    nodes: "list[_Node]"


_Node = str | _Directive | list[_Branch]


class _BuildFails(SourceError):
    """Raised at an `#error`. A branch that holds one is not the one that the compiler took."""


class Preprocessor:
    def __init__(self, macros: Macros, includes: Includes, budget: limits.Budget) -> None:
        self._macros = macros
        self._includes = includes
        self._budget = budget
        self._trees: dict[str, list[_Node]] = {}
        self._open_files: list[str] = []
        self._unlikely = False  # inside a branch that is followed only to see what it might change

    def run(self, file: File) -> Iterator[Event]:
        if len(self._open_files) > limits.MAX_INCLUDE_DEPTH:
            raise SourceError(f"includes are nested more than {limits.MAX_INCLUDE_DEPTH} deep")
        if file.path not in self._trees:
            self._trees[file.path] = _parse(file.text, self._budget)
        self._open_files.append(file.path)
        try:
            yield from self._run(self._trees[file.path])
        finally:
            self._open_files.pop()

    def _run(self, nodes: list[_Node]) -> Iterator[Event]:
        for node in nodes:
            self._budget.check_time()
            if isinstance(node, str):
                yield node
            elif isinstance(node, _Directive):
                yield from self._directive(*node)
            else:
                yield from self._conditional(node)

    def _directive(self, name: str, argument: str) -> Iterator[Event]:
        if name in ("define", "undef") and (macro := IDENTIFIER.match(argument)):
            body = argument[macro.end() :]
            definition = body if body.startswith("(") else " " + body.lstrip()
            yield self._assign(macro[0], (definition if name == "define" else None,))
        elif name in ("include", "import"):
            yield from self._include(argument)
        elif name == "pragma" and argument == "once":
            yield self._assign(_once_guard(self._open_files[-1]), (" ",))
        elif name == "pragma" and argument.startswith("pack"):
            yield packing.as_operator(self._macros.expand(argument))
        elif name == "error":
            raise _BuildFails("the source reaches an #error")

    def _assign(self, name: str, alternatives: Alternatives) -> Assignment:
        self._macros.assign(name, alternatives)
        return Assignment(name, alternatives)

    def _include(self, argument: str) -> Iterator[Event]:
        if not argument.startswith(('"', "<")):
            argument = self._macros.expand(argument)
        if doubt.is_marked(argument):
            raise SourceError("the name of an include depends on a macro of the compiler's")
        if quoted := re.match(r'\s*("[^"]*")', argument):
            name, includer = literal_bytes(quoted[1]).decode(errors="replace"), self._open_files[-1]
        else:
            name, includer = argument.replace(" ", "").strip("<>"), ""
        file = self._includes.find(name, includer)
        if file is None:
            if not self._unlikely:  # else it is the header of another compiler, or of the host's
                raise SourceError(f"cannot read the include {name!r}")
        elif None in self._macros.alternatives(_once_guard(file.path)):
            for event in self.run(file):
                self._budget.spend(len(event))
                yield event

    def _conditional(self, branches: list[_Branch]) -> Iterator[Event]:
        likely, unlikely = [], []
        for branch in [*branches, _Branch("1", [])]:
            outcome = self._outcome(branch)
            if outcome.likely:
                likely.append(branch.nodes)
            elif not outcome.sure:
                unlikely.append(branch.nodes)
            if outcome.likely and outcome.sure:
                break
        candidates = likely + unlikely
        return self._run(candidates[0]) if len(candidates) == 1 else self._merge(candidates)

    def _outcome(self, branch: _Branch) -> Outcome:
        # An include guard is the program's own macro, even where its name is a reserved one.
        guard = _NOT_DEFINED.fullmatch(branch.condition)
        first = branch.nodes[0] if branch.nodes else None
        if guard and guard[1] not in self._macros.table and first in _guard_definitions(guard[1]):
            return Outcome(likely=True, sure=True)
        return evaluate_condition(branch.condition, self._macros)

    def _merge(self, candidates: list[list[_Node]]) -> Iterator[Event]:
        """The first viable candidate's text, marked as doubtful, and every definition that any of them makes."""
        runs: list[list[Event]] = []
        for nodes in candidates:
            events = self._try(nodes, unlikely=bool(runs))
            if events is not None:
                runs.append(events)
        if not runs:
            raise _BuildFails("each branch of a conditional reaches an #error")
        texts = ["".join(event for event in events if isinstance(event, str)) for events in runs]
        before, after = doubt.marks_for(texts) if len(runs) > 1 else ("", "")
        yield from (before, *runs[0], after)
        if before and any(map(packing.is_changed_by, texts)):
            yield packing.UNKNOWN_OPERATOR
        changes = [dict(event for event in events if isinstance(event, Assignment)) for events in runs]
        for name in dict.fromkeys(name for change in changes for name in change):
            unchanged = self._macros.alternatives(name)
            merged = (definition for change in changes for definition in change.get(name, unchanged))
            yield self._assign(name, tuple(dict.fromkeys(merged)))

    def _try(self, nodes: list[_Node], unlikely: bool) -> list[Event] | None:
        """Follow a branch and leave the macros as they were. None if it cannot compile."""
        saved = self._macros, self._unlikely
        self._macros = Macros(self._macros.table, self._budget)
        self._unlikely |= unlikely
        try:
            return list(self._run(nodes))
        except _BuildFails:
            return None
        finally:
            self._macros, self._unlikely = saved


def _once_guard(path: str) -> str:
    """A macro name that no source can spell, so that `#pragma once` follows branches as macros do."""
    return f"#once {path}"


def _guard_definitions(name: str) -> tuple[_Directive, ...]:
    return _Directive("define", name), _Directive("define", f"{name} 1")


def _parse(text: str, budget: limits.Budget) -> list[_Node]:
    """Nest the lines of a file by its conditionals."""
    first, *pieces = _DIRECTIVE.split("\n" + text)
    root: list[_Node] = [first]
    conditionals = [[_Branch("1", root)]]
    for name, argument, following in zip(pieces[::3], map(str.strip, pieces[1::3]), pieces[2::3], strict=True):
        budget.check_time()
        condition = _DEFINED_TEST[name] + argument.partition(" ")[0] if name in _DEFINED_TEST else argument
        if name in ("if", "ifdef", "ifndef"):
            branches = [_Branch(condition, [])]
            conditionals[-1][-1].nodes.append(branches)
            conditionals.append(branches)
        elif name not in ("elif", "elifdef", "elifndef", "else", "endif"):
            conditionals[-1][-1].nodes.append(_Directive(name, argument))
        elif len(conditionals) == 1:
            raise SourceError(f"#{name} has no #if")
        elif name == "endif":
            conditionals.pop()
        else:
            conditionals[-1].append(_Branch("1" if name == "else" else condition, []))
        if following.strip():
            conditionals[-1][-1].nodes.append(following)
    if len(conditionals) > 1:
        raise SourceError("#if has no #endif")
    return root
