"""A kernel's parameters, described as clGetKernelArgInfo would describe them, and measured."""

from clcheck.signatures import doubt
from clcheck.signatures.api import SourceParameter
from clcheck.signatures.brackets import split_commas
from clcheck.signatures.layout import Type
from clcheck.signatures.scope import Declared, Scope
from clcheck.signatures.syntax import ACCESS_QUALIFIERS, ADDRESS_SPACES, Unparsable


def read_parameters(head: str, start: int, scope: Scope) -> tuple[tuple[SourceParameter, ...], bool]:
    """The parameters in the parentheses at `start`, which end `head`, and whether they are doubtful."""
    try:
        texts = split_commas(head[start + 1 : -1])
    except ValueError:
        raise Unparsable from None
    declared = [each for text in texts for each in scope.parameter(doubt.unmarked(text).strip())]
    parameters = []
    depth = doubt.depth_after(head[:start])
    for text, parameter in zip(texts, declared, strict=False):
        described = _describe(parameter)
        if depth or doubt.is_marked(text):
            described = described._replace(size=None, extent=None, alignment=None)
        parameters.append(described)
        depth = doubt.depth_after(text, depth)
    return tuple(parameters), doubt.is_marked(head) or any(_is_doubtful(each.type) for each in declared)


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
