"""Build options, as far as they change what the source says."""

import re
from typing import NamedTuple

from clcheck.signatures.text import clean

_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+""")
_QUOTING = re.compile(r"""\\(["' ])|"((?:\\.|[^"\\])*)"|^'([^']*)'$""")
_WITH_VALUE = ("-D", "-U", "-I", "-include")


class Options(NamedTuple):
    directives: str  # -D, -U and -include as cleaned source lines, in order
    include_directories: tuple[str, ...]
    standard: str  # the value of -cl-std, or empty
    fast_relaxed_math: bool


def parse_options(options: str) -> Options:
    lines, forced, directories, standard = [], [], [], ""
    words = [_QUOTING.sub(_unquote, word) for word in _WORD.findall(options.rstrip("\0"))]
    remaining = iter(words)
    for word in remaining:
        flag = next(filter(word.startswith, _WITH_VALUE), "")
        value = (word[len(flag) :] or next(remaining, "")) if flag else ""
        if flag == "-D":
            name, equals, body = value.partition("=")
            lines.append(f"#define {name} {body if equals else 1}")
        elif flag == "-U":
            lines.append(f"#undef {value}")
        elif flag == "-I":
            directories.append(value)
        elif flag == "-include":
            forced.append(f'#include "{value}"')
        elif word.startswith("-cl-std="):
            standard = word.partition("=")[2].upper()
    directives = "".join(clean(line) + "\n" for line in lines + forced)
    return Options(directives, tuple(directories), standard, "-cl-fast-relaxed-math" in words)


def _unquote(match: re.Match[str]) -> str:
    escaped, double, single = match.groups("")
    return escaped + double.replace('\\"', '"') + single
