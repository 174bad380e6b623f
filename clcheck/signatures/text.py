"""Source text in a form that regular expressions can search: no comments, and nothing but digits inside literals."""

import re

IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
CONSTANT_WORDS = frozenset({"constant", "__constant"})

_CONTINUATION = re.compile(r"\\[ \t]*\n")
# The closing quote is optional, so that a stray one costs one scan of its line and not one for each quote after it.
_COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\\\n]*(?:\\.[^"\\\n]*)*("?)|'(?:[^'\\\n]|\\.){1,8}(')""", re.DOTALL
)
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))", re.DOTALL)
_NAMED_ESCAPES = dict(zip(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v", strict=True))
_OCTAL = [f"\\{byte:03o}" for byte in range(256)]
_BLANKS = "\0\1\2\3\f\v\ufeff"


def join_lines(source: str) -> str:
    if "\r" in source:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
    return _CONTINUATION.sub("", source)


def clean(source: str) -> str:
    """Join continued lines, drop comments, and spell each byte of a literal as an octal escape."""
    text = _COMMENT_OR_LITERAL.sub(_replace, join_lines(source))
    for blank in _BLANKS:
        text = text.replace(blank, " ")
    return text


def literal_bytes(literal: str) -> bytes:
    """The content of a string or character literal, given with its quotes."""
    return _ESCAPE.sub(_unescape, literal[1:-1].encode(errors="replace"))


def encode_literal(content: bytes, quote: str = '"') -> str:
    return quote + "".join(map(_OCTAL.__getitem__, content)) + quote


def _replace(match: re.Match[str]) -> str:
    quote = match[1] or match[2]
    return encode_literal(literal_bytes(match[0]), quote) if quote else " "


def _unescape(match: re.Match[bytes]) -> bytes:
    octal, hexadecimal, short, long, other = match.groups()
    if other:
        return bytes([_NAMED_ESCAPES.get(other[0], other[0])])
    if short or long:
        return chr(min(int(short or long, 16), 0x10FFFF)).encode(errors="replace")
    return bytes([(int(octal, 8) if octal else int(hexadecimal, 16)) & 0xFF])
