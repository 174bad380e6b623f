"""One OpenCL C declaration or expression, through pycparser.

OpenCL's additions are given to the parser as things that it knows: address spaces, access qualifiers and attributes
as type qualifiers, and type names as `int`, each with its own spelling as the token's value. So each declaration is
parsed alone, and one that fails takes no other with it.
"""

import re
from collections.abc import Container
from functools import lru_cache
from typing import Any, NamedTuple

from pycparser import c_ast, c_lexer, c_parser

from clcheck.signatures.attributes import Attribute, replace_attributes
from clcheck.signatures.expander import NUMBER
from clcheck.signatures.limits import MAX_DECLARATION_CHARACTERS

ADDRESS_SPACES = frozenset({"global", "constant", "local", "private", "generic"})
ACCESS_QUALIFIERS = frozenset({"read_only", "write_only", "read_write"})

_QUALIFIERS = {
    prefix + name: name for name in (*ADDRESS_SPACES, *ACCESS_QUALIFIERS, "const") for prefix in ("", "__")
} | {"__const__": "const"}
_IGNORED = re.compile(r"(?:__)?(?:kernel|restrict|volatile|inline|extension)(?:__)?")
_ALIGNOF = frozenset({"__alignof", "__alignof__"})
_TAGS = frozenset({"struct", "union", "enum"})
_SPECIFIERS = frozenset({"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"})
_KEYWORDS = _TAGS | _SPECIFIERS | {"typedef", "static", "extern", "register", "sizeof", "_Alignof", "_Alignas"}
_TOKEN = re.compile(rf"""{NUMBER}|[\w$]+|"[^"]*"|'[^']*'|[-+<>=!&|.]+|\S""")

_LONGEST_REMEMBERED = 500

_AS_QUALIFIER, _AS_TYPE = "$q", "$t"
# Followed by an index into Parsed.attributes. The first is on what is declared, the second on a struct, union or enum.
ON_DECLARATION, ON_TAG = "$d", "$s"


class Unparsable(Exception):
    pass


class Parsed(NamedTuple):
    nodes: list[Any]
    attributes: dict[str, list[Attribute]]  # by the qualifier, or the array dimension, that stands for them


class _Lexer(c_lexer.CLexer):  # type: ignore[misc]
    def token(self) -> Any:
        token = super().token()
        if token is not None and token.value.startswith((_AS_QUALIFIER, _AS_TYPE)):
            token.type = "CONST" if token.value.startswith(_AS_QUALIFIER) else "INT"
            token.value = token.value[2:]
        return token


def _parse(text: str) -> Any:
    try:
        return c_parser.CParser(lexer=_Lexer).parse(text).ext
    except (c_parser.ParseError, AssertionError, AttributeError, IndexError, ValueError, RecursionError) as error:
        raise Unparsable from error  # pycparser meets some malformed input with errors other than its own


_parse_remembered = lru_cache(1024)(_parse)  # a library's programs repeat their types and parameters


def parse_declaration(text: str, type_names: Container[str]) -> Parsed:
    if len(text) > MAX_DECLARATION_CHARACTERS:
        raise Unparsable
    attributes: dict[str, list[Attribute]] = {}

    def placeholder(group: list[Attribute]) -> str:
        index = len(attributes)
        attributes[f"{ON_DECLARATION}{index}"] = attributes[f"{ON_TAG}{index}"] = group
        return f"{ON_DECLARATION}{index}"

    tokens = [word for word in _TOKEN.findall(replace_attributes(text, placeholder)) if not _IGNORED.fullmatch(word)]
    tokens = _disguise([*tokens, ";"], type_names)
    text = " ".join(_place_attributes(tokens) if attributes else tokens)
    return Parsed((_parse_remembered if len(text) <= _LONGEST_REMEMBERED else _parse)(text), attributes)


def parse_expression(text: str, type_names: Container[str]) -> Any:
    nodes = parse_declaration(f"int value = ({text})", type_names).nodes
    if len(nodes) != 1 or not isinstance(nodes[0], c_ast.Decl):
        raise Unparsable
    return nodes[0].init


def _disguise(tokens: list[str], type_names: Container[str]) -> list[str]:
    result = []
    previous, nesting = ";", 0  # the last token that is no qualifier; open square brackets
    for index, token in enumerate(tokens):
        if token in _QUALIFIERS or (token == "pipe" and _is_name(tokens[index + 1])):
            result.append(_AS_QUALIFIER + _QUALIFIERS.get(token, token))
            continue
        if token.startswith(ON_DECLARATION):
            result.append(token)
            continue
        nesting += (token == "[") - (token == "]")
        # After a type, a tag keyword or a star, a name is what is being declared, even if a type has that name too.
        may_be_type = previous in (";", "{", "(", ",", "typedef", "static", "extern", "register")
        if token in _ALIGNOF:
            token = "_Alignof"
        elif may_be_type and _is_name(token) and token not in _KEYWORDS:
            following = tokens[index + 1]
            is_pointee = following == "*" and not nesting and tokens[index - 1] in _QUALIFIERS
            if token in type_names or _is_name(following) or is_pointee:
                token = _AS_TYPE + token
        result.append(token)
        previous = token
    return result


def is_reserved(word: str) -> bool:
    return word in _KEYWORDS or word in _QUALIFIERS or bool(_IGNORED.fullmatch(word))


def _is_name(token: str) -> bool:
    return token.isidentifier()


def _place_attributes(tokens: list[str]) -> list[str]:
    """Put each attribute where C has room for it, keeping what it belongs to."""
    result: list[str] = []
    previous = ""
    for index, token in enumerate(tokens):
        if not token.startswith(ON_DECLARATION):
            result.append(token)
            previous = token
            continue
        following = next(tokens[at] for at in range(index, len(tokens)) if not tokens[at].startswith(ON_DECLARATION))
        on_tag = _AS_QUALIFIER + token.replace(ON_DECLARATION, ON_TAG)
        if previous in _TAGS:
            result.insert(-1, on_tag)
        elif previous == "}":
            result.append(on_tag)
        elif following in (";", ",", ")", "="):
            result += "[", token, "]"
        else:
            result.append(_AS_QUALIFIER + token)
    return result
