"""The value of an `#if`, which may depend on what only the compiler knows."""

import functools
import itertools
import math
import re
from typing import NamedTuple

from clcheck.signatures.expressions import Evaluator
from clcheck.signatures.macros import Macros
from clcheck.signatures.predefined import UNKNOWN, compiler_may_define
from clcheck.signatures.text import IDENTIFIER

_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_MAX_CASES = 16


class Outcome(NamedTuple):
    likely: bool  # if the compiler defines nothing beyond what is known
    sure: bool


def evaluate_condition(condition: str, macros: Macros) -> Outcome:
    """Try each combination of the definitions that the macros in the condition may have."""
    names = macros.reachable(IDENTIFIER.findall(condition))
    doubtful = {name: macros.table[name] for name in names if len(macros.table.get(name, ())) > 1}
    exhaustive = math.prod(map(len, doubtful.values())) <= _MAX_CASES
    expressions = []
    for case in itertools.islice(itertools.product(*doubtful.values()), _MAX_CASES):
        for name, definition in zip(doubtful, case, strict=True):
            macros.assign(name, (definition,))
        expressions.append(_expand(condition, macros))
    for name, alternatives in doubtful.items():
        macros.assign(name, alternatives)
    values = set(map(_truth, expressions))
    sure = exhaustive and len(values) == 1 and None not in values
    return Outcome(bool(_truth(expressions[0].replace(UNKNOWN, "0"))), sure)


def _expand(condition: str, macros: Macros) -> str:
    """The condition in numbers, with UNKNOWN for the compiler's own macros."""

    def defined(match: re.Match[str]) -> str:
        cases = {definition is not None for definition in macros.alternatives(match[1] or match[2])}
        return f" {UNKNOWN if len(cases) > 1 else int(cases.pop())} "

    def leftover(match: re.Match[str]) -> str:
        name = match[0]
        if name not in macros.table and (compiler_may_define(name) or name == "defined"):
            return UNKNOWN
        return "1" if name == "true" else "0"

    return IDENTIFIER.sub(leftover, macros.expand(_DEFINED.sub(defined, condition)))


@functools.lru_cache(maxsize=1024)
def _truth(expression: str) -> bool | None:
    value = Evaluator(int_bits=64).value_of_text(expression)
    return None if value is None else value != 0
