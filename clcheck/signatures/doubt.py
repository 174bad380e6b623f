"""Marks for text that depends on a macro which only the device's compiler may define.

They are control characters, which `text.clean` removes from the source, and they travel with the text through macro
expansion. Whatever is computed from marked text is unknown.
"""

import re
from collections.abc import Sequence

from clcheck.signatures.attributes import replace_attributes

OPEN = "\1"  # what lies between here and CLOSE may be absent or different
CLOSE = "\2"
GAP = "\3"  # part of a declaration may be missing here

_MARK = re.compile("([\1\2\3])")
_LEADING = re.compile(r"[\s\1\2]*")
_HARMLESS = re.compile(r"\b(?:__)?(?:restrict|inline|forceinline|static|volatile)(?:__)?\b")


def marks_for(alternatives: Sequence[str]) -> tuple[str, str]:
    """What to put before and after one of several texts that the compiler might see in its place."""
    texts = [_HARMLESS.sub("", replace_attributes(text, lambda _: GAP)).strip(" \t\n\1\2") for text in alternatives]
    if not any(texts):
        return "", ""
    whole_declarations = all(text.endswith((";", "}")) for text in texts if text)
    return OPEN, CLOSE if whole_declarations else CLOSE + GAP


def is_marked(text: str) -> bool:
    return OPEN in text or CLOSE in text or GAP in text


def unmarked(text: str) -> str:
    return _MARK.sub(" ", text) if is_marked(text) else text


def depth_after(text: str, depth: int = 0) -> int:
    return max(0, depth + text.count(OPEN) - text.count(CLOSE))


def standalone(text: str, depth: int) -> str:
    """A piece that starts `depth` regions deep, marked so that it can be judged without what came before it."""
    if not depth and not is_marked(text):
        return text.lstrip()
    rest = _LEADING.sub("", text, count=1)
    return OPEN * depth_after(text[: len(text) - len(rest)], depth) + rest


def sure_part(text: str) -> str:
    """The text outside all doubtful regions."""
    parts, depth = [], 0
    for part in _MARK.split(text):
        if is_marked(part):
            depth = depth_after(part, depth)
        elif not depth:
            parts.append(part)
    return " ".join(parts)
