"""`__constant` and `__local` variables: finding their definitions, and measuring them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clcheck.signatures import doubt
from clcheck.signatures.brackets import empty_groups, group_end, split_commas
from clcheck.signatures.initializers import array_length
from clcheck.signatures.layout import array_of
from clcheck.signatures.scope import Scope
from clcheck.signatures.syntax import Unparsable

_STRUCTURE = re.compile(r"[;=({\[]")
_STATEMENT_START = re.compile(r"(?<![^;{}])[\s\1-\3]*((?:\w[\w\s\1-\3]*)?)")


class Variable(NamedTuple):
    name: str
    size: int | None
    exists: bool  # False if that depends on the compiler
    is_local: bool = False
    alignment: int | None = None


def read_declaration(text: str, scope: Scope, keywords: set[str]) -> list[Variable]:
    """The variables that a declaration defines. Typedefs that carry the address space are added to `keywords`."""
    declarators, initializers = _separate(text)
    found = []
    for declared, initializer in zip(scope.declare(",".join(declarators)), initializers, strict=False):
        variable = declared.type
        is_constant = "constant" in variable.qualifiers
        is_local = "local" in variable.qualifiers
        if "typedef" in declared.storage:
            if is_constant or (is_local and "local" in keywords):
                keywords.add(declared.name)
            continue
        if variable.unsized and variable.element and not variable.doubtful:
            variable = array_of(variable.element, array_length(variable, initializer, scope))
        scope.variables[declared.name] = variable
        if is_constant and initializer and variable.kind != "sampler":
            exists = "constant" in variable.sure_qualifiers or _is_surely_constant(declarators[0])
            found.append(Variable(declared.name, variable.layout.size, exists))
        elif is_local:
            exists = "local" in variable.sure_qualifiers
            found.append(Variable(declared.name, variable.layout.size, exists, True, variable.layout.alignment))
    return found


def local_declarations(body: str, keywords: set[str]) -> Iterator[str]:
    """The statements of a function body that start with words among which is one of `keywords`."""
    end = depth = position = 0
    for start in _STATEMENT_START.finditer(body):
        if start.start() < end:
            continue
        if not keywords.isdisjoint(doubt.unmarked(start[1]).split()):
            depth, position = doubt.depth_after(body[position : start.start()], depth), start.start()
            end = _find_outside_brackets(body, ";", position)
            yield doubt.standalone(body[position:end], depth)


def _is_surely_constant(declarator: str) -> bool:
    """Whether only the type is in doubt, and not the address space."""
    outline = empty_groups(declarator, "{[(")
    return "*" not in outline and re.search(r"\b(?:__)?constant\b", doubt.sure_part(outline)) is not None


def _separate(text: str) -> tuple[list[str], list[str]]:
    """Each declarator, and its initialiser or nothing."""
    if "=" not in text:
        return [text], [""] * (text.count(",") + 1)
    try:
        items = split_commas(text)
    except ValueError:
        raise Unparsable from None
    cuts = [_find_outside_brackets(item, "=", 0) for item in items]
    pairs = list(zip(items, cuts, strict=True))
    return [item[:cut] for item, cut in pairs], [item[cut + 1 :] for item, cut in pairs]


def _find_outside_brackets(text: str, character: str, position: int) -> int:
    while match := _STRUCTURE.search(text, position):
        if match[0] == character:
            return match.start()
        position = match.end() if match[0] in ";=" else group_end(text, match.start())
    return len(text)
