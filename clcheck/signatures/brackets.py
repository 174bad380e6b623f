"""Bracket matching on cleaned text, done inside the regular expression engine so that large tables stay fast."""

import re

_MAX_DEPTH = 24
_PLAIN = r"[^][(){}]*"


def _nested(depth: int) -> str:
    inside = f"{_PLAIN}(?:{_nested(depth - 1)}{_PLAIN})*" if depth else _PLAIN
    return rf"[\[({{]{inside}[\])}}]"


_GROUP = _nested(_MAX_DEPTH)
# Each match is one item and its comma. The last alternative takes all the rest where brackets do not pair up.
_ITEM = re.compile(rf"([^][(){{}},]*(?:{_GROUP}[^][(){{}},]*)*),|(.+)", re.DOTALL)
_PAIRS = {"(": re.compile(r"[()]"), "[": re.compile(r"[][]"), "{": re.compile(r"[{}]")}


def split_commas(text: str) -> list[str]:
    """The items between commas that are outside all brackets. Raises ValueError if the brackets do not pair up."""
    if not any(opener in text for opener in _PAIRS):
        return text.split(",")
    matches = _ITEM.findall(text + ",")
    if matches[-1][1]:
        raise ValueError("unbalanced brackets")
    return [item for item, _ in matches]


def close(text: str, start: int, opener: str, depth: int = 0) -> tuple[int, int]:
    """Scan from `start`, inside `depth` brackets, until all are closed: the end, and how many are still open."""
    for match in _PAIRS[opener].finditer(text, start):
        depth += 1 if match[0] == opener else -1
        if depth == 0:
            return match.end(), 0
    return len(text), depth


def group_end(text: str, start: int) -> int:
    """The position after the bracket that closes the one at `start`, or the end of the text."""
    return close(text, start, text[start])[0]


def empty_groups(text: str, openers: str) -> str:
    """The text without what is inside brackets of the given kinds."""
    search = re.compile(f"[{re.escape(openers)}]").search
    parts: list[str] = []
    position = 0
    while match := search(text, position):
        end = group_end(text, match.start())
        parts += text[position : match.end()], text[end - 1]
        position = end
    return "".join(parts) + text[position:]
