"""pcpp's macro expansion, applied to one invocation at a time."""

import copy
import functools
import re
from collections.abc import Callable
from typing import Any

import pcpp

from clcheck.signatures import doubt, limits
from clcheck.signatures.api import SourceError
from clcheck.signatures.text import encode_literal, literal_bytes

NUMBER = r"\.?\d(?:[eEpP][+-]|[\w.])*"
# The group names are pcpp's token types. Its own lexer is slower, and splits `1.0f` into four tokens.
_TOKEN = re.compile(
    rf"""(?P<CPP_ID>[A-Za-z_]\w*)|(?P<CPP_WS>\s+)|(?P<CPP_DPOUND>\#\#)"""
    rf"""|(?P<OTHER>{NUMBER}|"[^"]*"|'[^']*'|\.\.\.|<<|>>|&&|\|\||->|[<>=!]=|.)"""
)


class _Token:
    __slots__ = ("expanded_from", "lineno", "source", "type", "value")

    def __init__(self, kind: str | None, value: str) -> None:
        self.type = kind
        self.value = value
        self.lineno = 0
        self.source = ""
        self.expanded_from: list[str] = []

    def __copy__(self) -> "_Token":
        return _Token(self.type, self.value)


def _tokenize(text: str) -> list[_Token]:
    return [_Token(match.lastgroup, match[0]) for match in _TOKEN.finditer(text)]


class _Lexer:
    """As much of a PLY lexer as pcpp needs to split pasted tokens."""

    def clone(self) -> "_Lexer":
        return _Lexer()

    def input(self, text: str) -> None:
        self._tokens = iter(_tokenize(text))

    def token(self) -> _Token | None:
        return next(self._tokens, None)


class _Definitions(dict[str, Any]):
    """pcpp's macro table, filled on demand: most macros are never used outside function bodies."""

    def __init__(self, expander: "Expander", definition_of: Callable[[str], str | None]) -> None:
        self._expander = expander
        self._definition_of = definition_of

    def __contains__(self, name: Any) -> bool:
        return self._definition_of(name) is not None

    def __missing__(self, name: str) -> Any:
        self._expander.define(_tokenize(f"{name}{self._definition_of(name)}"))
        if self.get(name) is None:
            raise SourceError(f"the definition of macro {name} will not parse")
        return self[name]


class Expander(pcpp.Preprocessor):  # type: ignore[misc]
    """Make one with `create`."""

    budget: limits.Budget
    copies = 1  # how often the argument being expanded will be repeated

    @staticmethod
    def create(definition_of: Callable[[str], str | None], budget: limits.Budget) -> "Expander":
        expander = copy.copy(_template())
        expander.macros = _Definitions(expander, definition_of)
        expander.budget = budget
        return expander

    def expand(self, text: str) -> str:
        try:
            tokens = self.expand_macros(_tokenize(text))
        except (IndexError, AttributeError):  # how pcpp meets a malformed macro
            raise SourceError(f"cannot expand {' '.join(text.split())[:40]}") from None
        self.budget.spend(sum(len(token.value) for token in tokens))
        return " ".join(_spelling(token) for token in tokens if token.type != "CPP_WS")

    def forget(self, name: str) -> None:
        self.macros.pop(name, None)

    def expand_macros(self, tokens: list[_Token], expanding_from: Any = ()) -> list[_Token]:
        self.budget.check_time()
        expanded: list[_Token] = super().expand_macros(tokens, list(expanding_from))
        if len(expanded) * self.copies > limits.MAX_EXPANSION_TOKENS:
            raise SourceError(f"a macro expands beyond the size limit of {limits.MAX_EXPANSION_TOKENS} tokens")
        return expanded

    def macro_expand_args(self, macro: Any, args: list[list[_Token]]) -> list[_Token]:
        # An argument is copied once for each use, so the limit must be applied before that.
        outer, self.copies = self.copies, max(1, len(macro.patch) // max(1, len(args)))
        longest = max((len(token.value) for argument in args for token in argument), default=0)
        self.budget.spend(longest * self.copies)  # pasting grows a token without adding any
        replaced: list[_Token] = super().macro_expand_args(macro, args)
        self.copies = outer
        return replaced

    def on_error(self, file: str, line: int, msg: str) -> None:
        """Leave the invocation as it is: only the declaration that holds it is lost."""


@functools.cache
def _template() -> Expander:
    """pcpp loads its lexer and parser tables in the constructor, so that runs once and is copied."""
    template = Expander()
    template.lexer = _Lexer()
    template.expand_linemacro = template.expand_countermacro = False  # lines are not tracked, so these stay unknown
    return template


def _spelling(token: _Token) -> str:
    if token.type != "CPP_STRING":
        return token.value
    # Made by the # operator. Literals and marks inside it no longer have the length that they were written with.
    altered = "\\" in token.value or doubt.is_marked(token.value)
    return encode_literal(literal_bytes(token.value)) + (doubt.GAP if altered else "")
