"""A kernel's parameters, described as clGetKernelArgInfo would describe them, and measured."""

from clcheck.signatures import doubt
from clcheck.signatures.api import SourceParameter
from clcheck.signatures.brackets import split_commas
from clcheck.signatures.layout import Type
from clcheck.signatures.scope import Declared, Scope
from clcheck.signatures.syntax import ACCESS_QUALIFIERS, ADDRESS_SPACES, Unparsable, is_reserved

Read = tuple[tuple[SourceParameter, ...], bool]  # with whether they are doubtful
_ANY_NAME = "__any_name"


class Parameters:
    """Remembers what it has read: parsing is slow, and kernels repeat their parameters, if under other names."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._lists: dict[str, Read] = {}
        self._singles: dict[str, Read] = {}

    def forget(self) -> None:
        """For when a type may be about to change."""
        self._lists.clear()
        self._singles.clear()

    def read(self, head: str, start: int) -> Read:
        """Those in the parentheses at `start`, which end `head`."""
        key = head if doubt.is_marked(head) else head[start:]
        if key not in self._lists:
            self._lists[key] = self._read_list(head, start)
        return self._lists[key]

    def _read_list(self, head: str, start: int) -> Read:
        try:
            texts = split_commas(head[start + 1 : -1])
        except ValueError:
            raise Unparsable from None
        if not doubt.is_marked(head):
            read = [self._single(text) for text in texts]
            return tuple([each for found, _ in read for each in found]), any(is_so for _, is_so in read)
        parameters, depth = [], doubt.depth_after(head[:start])
        for text in texts:
            for each in self._single(doubt.unmarked(text))[0]:
                is_sure = not depth and not doubt.is_marked(text)
                parameters.append(each if is_sure else each._replace(size=None, extent=None, alignment=None))
            depth = doubt.depth_after(text, depth)
        return tuple(parameters), True

    def _single(self, text: str) -> Read:
        if text not in self._singles:
            self._singles[text] = self._renamed(text.strip()) or self._parse(text.strip())
        return self._singles[text]

    def _renamed(self, text: str) -> Read | None:
        """From a parameter that differs only in its name, where that is the last word."""
        name = text.replace("*", " ").rpartition(" ")[2]
        if name == _ANY_NAME or not name.isidentifier() or name in self._scope or is_reserved(name):
            return None
        found, is_doubtful = self._single(text.removesuffix(name) + _ANY_NAME)
        is_named = len(found) == 1 and found[0].name == _ANY_NAME
        return ((SourceParameter(name, *found[0][1:]),), is_doubtful) if is_named else None

    def _parse(self, text: str) -> Read:
        declared = self._scope.parameter(text)
        return tuple(map(_describe, declared)), any(_is_doubtful(each.type) for each in declared)


def _is_doubtful(declared: Type) -> bool:
    """A doubtful pointee is harmless where the address space is named outside it."""
    if declared.kind == "pointer" and declared.element and not declared.doubtful:
        return declared.element.doubtful and not declared.element.sure_qualifiers & ADDRESS_SPACES
    return declared.doubtful


def _describe(parameter: Declared) -> SourceParameter:
    declared = parameter.type
    plain = SourceParameter(
        parameter.name, "private", "value", declared.name, declared.resolved, "", False, None, None, None
    )
    if "pipe" in declared.qualifiers or declared.kind == "image":
        kind = "image" if declared.kind == "image" else "pipe"
        access = min(declared.qualifiers & ACCESS_QUALIFIERS, default="read_only")
        return plain._replace(address="global", kind=kind, access=access)
    if declared.kind in ("sampler", "queue"):
        return plain._replace(kind=declared.kind)
    pointee = declared.element
    if pointee is None:
        return plain._replace(size=declared.layout.size, alignment=declared.layout.alignment)
    address = min(pointee.qualifiers & (ADDRESS_SPACES - {"generic"}), default="private")
    extent = pointee.layout.size if pointee.kind in ("struct", "union", "array") else None
    if declared.kind == "array" and not declared.unsized:
        extent = declared.layout.size
    return plain._replace(
        address=address,
        kind="pointer",
        type_name=f"{pointee.name}*",
        resolved_type=f"{pointee.resolved}*",
        const=address == "constant" or "const" in pointee.qualifiers,
        extent=None if declared.doubtful else extent,
        alignment=None if declared.doubtful else pointee.layout.alignment,
    )
