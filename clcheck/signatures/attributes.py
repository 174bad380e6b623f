"""`__attribute__((...))` in cleaned text."""

import re
from collections.abc import Callable
from typing import NamedTuple

from clcheck.signatures.brackets import group_end

_START = re.compile(r"\b__attribute(?:__)?\s*\(")
_LAYOUT = re.compile(
    r"\b(?:__)?(aligned|packed|ext_vector_type|vector_size|mode|ms_struct|address_space"
    r"|opencl_(?:global|local|constant|private|generic))(?:__)?\b\s*"
)


class Attribute(NamedTuple):
    name: str
    argument: str


def replace_attributes(text: str, replacement: Callable[[list[Attribute]], str]) -> str:
    """Drop all attributes, putting `replacement` in place of each group that bears on layout or address space."""
    parts: list[str] = []
    position = 0
    while match := _START.search(text, position):
        end = group_end(text, match.end() - 1)
        attributes = _layout_attributes(text[match.end() : end])
        parts += text[position : match.start()], replacement(attributes) if attributes else ""
        position = end
    return " ".join([*parts, text[position:]])


def without_attributes(text: str) -> str:
    return replace_attributes(text, lambda _: "") if "__attribute" in text else text


def _layout_attributes(group: str) -> list[Attribute]:
    found = []
    for match in _LAYOUT.finditer(group):
        start = match.end()
        argument = group[start + 1 : group_end(group, start) - 1] if group.startswith("(", start) else ""
        found.append(Attribute(match[1], argument))
    return found
