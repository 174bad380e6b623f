"""The length that an initialiser gives to an array declared with `[]`. It is counted in the text, never parsed."""

import re

from clcheck.signatures import doubt
from clcheck.signatures.brackets import group_end, split_commas
from clcheck.signatures.layout import Type
from clcheck.signatures.scope import Scope

_STRING = re.compile(r'[\s(]*"[\s\\\d")]*')
_COMPOUND_LITERAL = re.compile(r"\([\w\s]*\)\s*\{")
_AGGREGATES = ("array", "struct", "union")


class _Uncountable(Exception):
    pass


def array_length(array: Type, initializer: str, scope: Scope) -> int | None:
    initializer = initializer.strip()
    if doubt.is_marked(initializer) or array.element is None:
        return None
    try:
        items = _items(initializer)
        if items and _is_string_for(array, items[0]):
            return items[0].count("\\") + 1  # cleaned text has one escape for each byte
        if not initializer.startswith("{"):
            return None
        if array.element.kind not in (*_AGGREGATES, "unknown") and "[" not in initializer:
            return len(items)
        return _Counter(items, scope).count(array.element)
    except (_Uncountable, ValueError):
        return None


def _items(initializer: str) -> list[str]:
    items = split_commas(initializer[1:-1] if initializer.startswith("{") else initializer)
    return items if items[-1].strip() else items[:-1]


def _is_string_for(array: Type, item: str) -> bool:
    is_text = array.kind == "array" and array.element is not None and array.element.resolved in ("char", "uchar")
    return is_text and _STRING.fullmatch(item) is not None


class _Counter:
    def __init__(self, items: list[str], scope: Scope) -> None:
        self._items = [item.strip() for item in reversed(items)]  # the next one is last
        self._scope = scope

    def count(self, element: Type) -> int:
        index = length = 0
        while self._items:
            if self._at_designator():
                index = self._take_designated(element)
            else:
                self._take(element)
            index += 1
            length = max(length, index)
        return length

    def _at_designator(self) -> bool:
        return self._items[-1].startswith("[")

    def _take_designated(self, element: Type) -> int:
        item = self._items.pop()
        end = group_end(item, 0)
        index = self._scope.value_of_text(item[1 : end - 1].rpartition("...")[2])  # the end of a range
        rest = item[end:].lstrip()
        if rest.startswith("="):
            self._items.append(rest[1:].lstrip())
            self._take(element)
        elif self._items and not self._at_designator():
            raise _Uncountable  # it goes on from somewhere inside the element
        if index is None:
            raise _Uncountable
        return index

    def _take(self, target: Type) -> None:
        """Remove the items that initialise one object: several, where its braces are left out."""
        item = self._items[-1]
        if item.startswith("{") or _is_string_for(target, item) or target.kind not in (*_AGGREGATES, "unknown"):
            self._items.pop()
        elif _COMPOUND_LITERAL.match(item) or item in self._scope.variables:
            self._take_whole(target)
        else:
            for part in self._parts(target):
                self._take(part)
                if not self._items or self._at_designator():
                    break

    def _take_whole(self, target: Type) -> None:
        """Remove an item that may be a struct already. That is clear only if no struct is nested first in it."""
        variable = self._scope.variables.get(self._items[-1])
        if target.kind == "array" or self._parts(target)[0].kind in _AGGREGATES or variable:
            raise _Uncountable
        self._items.pop()

    def _parts(self, target: Type) -> list[Type]:
        if target.kind == "array" and target.element and target.length:
            return [target.element] * min(target.length, len(self._items))
        if not target.layout.members:
            raise _Uncountable
        return list(target.layout.members[: 1 if target.kind == "union" else None])
