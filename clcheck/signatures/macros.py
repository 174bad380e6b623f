"""The macro table, and expansion of running text."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from clcheck.signatures import doubt
from clcheck.signatures.brackets import group_end
from clcheck.signatures.expander import NUMBER, Expander
from clcheck.signatures.limits import Budget
from clcheck.signatures.predefined import UNKNOWN_MACRO, Alternatives, compiler_may_define
from clcheck.signatures.text import IDENTIFIER

_WORD = re.compile(rf"{NUMBER}|[A-Za-z_]\w*")
_ARGUMENTS = re.compile(r"\s*\(")
_PASTE = re.compile(r"\s*##\s*")


class Definition(NamedTuple):
    parameters: str  # with their parentheses; empty for an object-like macro
    body: str
    mentions: frozenset[str]  # the identifiers in the body, parameters aside
    transparent: bool  # an expansion holds just those and the arguments, and leaves braces balanced


@functools.lru_cache(maxsize=4096)
def parse_definition(text: str) -> Definition:
    end = text.find(")") + 1 if text.startswith("(") else 0
    parameters, body = text[:end], text[end:]
    names = set(IDENTIFIER.findall(parameters.replace("...", " __VA_ARGS__")))
    used = frozenset(IDENTIFIER.findall(body))
    transparent = names <= used and "#" not in body and body.count("{") == body.count("}")
    # pcpp pastes only in function-like macros.
    return Definition(parameters, body if parameters else _PASTE.sub("", body), used - names, transparent)


class Macros:
    def __init__(self, table: dict[str, Alternatives], budget: Budget) -> None:
        self.table = dict(table)
        self._budget = budget
        self._expander = Expander.create(self._definition, budget)
        self._expansions: dict[str, str] = {}

    def alternatives(self, name: str) -> Alternatives:
        return self.table.get(name) or (UNKNOWN_MACRO if compiler_may_define(name) else (None,))

    def assign(self, name: str, alternatives: Alternatives) -> None:
        self.table[name] = alternatives
        self._expander.forget(name)
        self._expansions.clear()

    def reachable(self, names: Iterable[str]) -> set[str]:
        """The names, and all that their definitions mention, however indirectly."""
        found = set(names)
        pending = list(found & self.table.keys())
        while pending:
            for text in filter(None, self.table.get(pending.pop(), ())):
                new = parse_definition(text).mentions - found
                found |= new
                pending += new
        return found

    def are_transparent(self, names: set[str]) -> bool:
        """Whether `reachable` tells as much about the use of these names as expanding them would."""
        definitions = (self.table[name] for name in names & self.table.keys())
        return all(not others and parse_definition(text or "").transparent for text, *others in definitions)

    def expand(self, text: str) -> str:
        """Only the invocations go through pcpp; the text between them is never split into tokens."""
        used = self.table.keys() & IDENTIFIER.findall(text)
        if not used:
            return text
        parts: list[str] = []
        position = 0
        for word in _WORD.finditer(text):
            if word[0] in used and word.start() >= position:
                end = word.end()
                while arguments := _ARGUMENTS.match(text, end):
                    end = group_end(text, arguments.end() - 1)
                parts += text[position : word.start()], self._expand_invocation(text[word.start() : end])
                position = end
        return " ".join([*parts, text[position:]])

    def _expand_invocation(self, invocation: str) -> str:
        expansion = self._expansions.get(invocation)
        if expansion is None:
            text = self._definition(invocation)
            is_plain = text and not text.startswith("(") and self.table.keys().isdisjoint(IDENTIFIER.findall(text))
            expansion = text if text and is_plain else self._expander.expand(invocation)
            self._expansions[invocation] = expansion
        self._budget.spend(len(expansion))
        return expansion

    def _definition(self, name: str) -> str | None:
        """The likeliest definition, marked if there are others."""
        alternatives = self.table.get(name)
        return _marked_definition(name, alternatives) if alternatives and alternatives != (None,) else None


@functools.lru_cache(maxsize=4096)
def _marked_definition(name: str, alternatives: Alternatives) -> str:
    definitions = [parse_definition(text or f" {name}") for text in alternatives]
    before, after = doubt.marks_for([each.body for each in definitions]) if len(definitions) > 1 else ("", "")
    return f"{definitions[0].parameters} {before}{definitions[0].body}{after}"
