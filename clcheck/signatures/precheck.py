"""A quick test that spares most programs the parse."""

import re
from collections import defaultdict

from clcheck.signatures.options import parse_options
from clcheck.signatures.text import IDENTIFIER, clean, join_lines

# Compiled on first use, through the cache of `re`: most sources never get that far.
_INCLUDE = r"#\s*(?:include|import)"
_KEYWORD = r"constant\b(?:(?<!\wconstant)|(?<=\b__constant))"
_DEFINITION = r"#[ \t]*define[ \t]+(\w+)(\(?)(.*)"
_NEXT_PARAMETER = r",\s*\w+[\s*]+\w"  # a second declarator would be a lone name
_ONE_EXPRESSION = r"[^,;#(){}]*(?:\([^;#(){}]*\)[^,;#(){}]*)*"
_HARMLESS_USE = (
    r"constant\s[\w\s]{0,256}?(?:\bsampler_t\b"
    rf"|(?:\*[\w\s*]*|\[[\w\s*+]*\]\s*)(?:[);]|{_NEXT_PARAMETER})"  # a parameter, a cast or a pointer
    rf"|\*[\w\s*]*={_ONE_EXPRESSION};)"  # an initialised pointer
)
_LOOK_BEHIND = 4096


def may_define_constants(source: str, options: str) -> bool:
    """False only if the source surely defines no `__constant` variable, samplers aside."""
    text = f"{options}\n{join_lines(source)}"
    if not any(hint in text for hint in ("constant", "include", "import", "##")):
        return False
    text = parse_options(options).directives + clean(source)
    if re.search(_INCLUDE, text) or ("##" in text and _can_paste_keyword(text)):
        return True
    starts = [keyword.start() for keyword in re.finditer(_KEYWORD, text)]
    uses = [use for start in starts if (use := re.compile(_HARMLESS_USE).match(text, start))]
    if len(uses) < len(starts):
        return True
    macros = _macros_that_can_add_declarator(text) if uses else set()
    for use in uses if macros else ():
        before = _statement_before(text, use.start())
        if before is None or not macros.isdisjoint(IDENTIFIER.findall(before + use[0])):
            return True
    return False


def may_define_locals(source: str, options: str) -> bool:
    """False if the source has the keyword only in pointer types."""
    return re.search(rf"{_INCLUDE}|\b(?:__)?local\b(?![\w \t]*\*)", f"{options}\n{source}") is not None


def _statement_before(text: str, position: int) -> str | None:
    window = text[max(0, position - _LOOK_BEHIND) : position]
    start = max(map(window.rfind, ";{}")) + 1
    return re.sub(r"#.*\n", "", window[start:]) if start or position <= _LOOK_BEHIND else None


def _can_paste_keyword(text: str) -> bool:
    """Whether the text holds identifiers that `##` could join into the keyword."""
    words = set(IDENTIFIER.findall(text))
    keyword = "__constant"
    starts = {0, len("__")}
    for end in range(1, len(keyword) + 1):
        if any(keyword[start:end] in words and "constant" not in keyword[start:end] for start in starts):
            starts.add(end)
    return len(keyword) in starts


def _macros_that_can_add_declarator(text: str) -> set[str]:
    """Those that could turn a harmless use into a definition."""
    pending, users = [], defaultdict(list)
    for name, parenthesis, body in re.findall(_DEFINITION, text):
        if parenthesis or name == "sampler_t" or re.search("[=;,{}#]", body):
            pending.append(name)
        else:
            for word in IDENTIFIER.findall(body):
                users[word].append(name)
    for name in pending:
        pending += users.pop(name, ())
    return set(pending)
