"""Shortens demangled C++ names to what tells one frame from another."""

import re

LONGEST_ARGUMENTS = 24
# An operator's own brackets and spaces are part of its name, and open nothing.
TOKEN = re.compile(
    r"\(anonymous namespace\)|\boperator(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|(?: [\w:]+)+[*&]*) ?|->|.", re.DOTALL
)
NOISE = re.compile(r"\[abi:\w+\]| \[clone [^\]]*\]|(?<=\))(?: const| volatile| &&?)+")


def short_name(name: str) -> str:
    """Without the return type, the parameter lists, and long template arguments."""
    if not re.search(r"[(<\[]", name):
        return name
    kept: list[str] = []
    opened: list[int] = []
    for token in TOKEN.findall(NOISE.sub("", name)):
        if token in "(<":
            opened.append(len(kept))
        kept.append(token)
        if token in ")>" and opened:
            start = opened.pop()
            if not opened and kept[start] == "(":
                del kept[start:]
            elif not opened and len(kept) - start > LONGEST_ARGUMENTS:
                kept[start:] = ["<...>"]
        elif token == " " and not opened:
            kept.clear()
    return "".join(kept).strip() or name
