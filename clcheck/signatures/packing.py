"""`#pragma pack`. It travels in the text as a `_Pragma` operator, which is how a macro would spell it."""

import math
import re

from clcheck.signatures.text import encode_literal, literal_bytes

_OPERATOR = re.compile(r'_Pragma\s*\(\s*("[^"]*")[\s\3]*\)')
_PACK = re.compile(r"pack\((?:(pop)|(push),?)?([1-9]\d?)?\)")


def as_operator(pragma: str) -> str:
    return f" _Pragma({encode_literal(pragma.encode(errors='replace'))}) "


UNKNOWN_OPERATOR = as_operator("pack(?)")


def without_pragmas(text: str) -> str:
    return _OPERATOR.sub(" ", text) if "_Pragma" in text else text


def is_changed_by(text: str) -> bool:
    return bool(_pack_pragmas(text))


def _pack_pragmas(text: str) -> list[str]:
    if "_Pragma" not in text:
        return []
    pragmas = ("".join(literal_bytes(literal).decode(errors="replace").split()) for literal in _OPERATOR.findall(text))
    return [pragma for pragma in pragmas if pragma.startswith("pack")]


class Packing:
    def __init__(self) -> None:
        self.limit: float | None = math.inf  # on the alignment of members; None is unknown
        self._pushed: list[float | None] = []

    def follow(self, text: str) -> None:
        for pragma in _pack_pragmas(text):
            match = _PACK.fullmatch(pragma)
            if not match:
                self.limit, self._pushed = None, []
                continue
            pop, push, number = match.groups()
            if push:
                self._pushed.append(self.limit)
            elif pop and self._pushed:
                self.limit = self._pushed.pop()
            if number or not (push or pop):
                self.limit = int(number) if number else math.inf
