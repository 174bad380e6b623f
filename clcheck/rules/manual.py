"""A rule's explanation and examples, as text for `clcheck explain` and as pages.

`python -m clcheck.rules.manual docs/rules` rewrites the pages.
"""

import re
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from clcheck.rules.api import Rule
from clcheck.rules.catalogue import load_rules
from clcheck.settings import EXAMPLES

WIDTH = 100
LAYOUT = re.compile(
    r'(?P<comment>.*?)(?:^// Options: (?P<options>[^\n]*)\n)?#include "example.h"\n(?P<shared>.*?)'
    r"^void bad\(void\) \{\n(?P<bad>.*?)^\}\s+void good\(void\) \{\n(?P<good>.*?)^\}\n",
    re.DOTALL | re.MULTILINE,
)
# Makes a program of an example; any argument picks the good one. PoCL crashes if a program exits while it compiles.
MAIN = """
int main(int argc, char **argv) {
  open_device();
  clRetainCommandQueue(queue);
  (argc > 1 ? good : bad)();
  clFinish(queue);
  clReleaseCommandQueue(queue);
}
"""
INTRODUCTION = """\
An `error` breaks a stated limit or the specification. A `warning` works on some drivers and fails on others, or cannot
be proved. A `note` is logged and not printed. Some rules give a lower level to their milder cases; their pages say so.

`clcheck rules` prints this list, and `clcheck explain RULE` a rule's page. With `--plugin FILE`, both cover your own
rules too. The examples use the helpers in [example.h](../../clcheck/rules/examples/example.h)."""


class Example(NamedTuple):
    """The parts of examples/RULE.c."""

    paragraphs: list[str]
    options: str  # of `clcheck run`, that the bad example needs
    shared: str
    bad: str
    good: str

    @property
    def listings(self) -> list[tuple[str, str]]:
        bad = f"Bad, with `clcheck run {self.options}`" if self.options else "Bad"
        return [each for each in (("Given", self.shared), (bad, self.bad), ("Good", self.good)) if each[1]]


def example_of(rule: Rule) -> Example | None:
    """None for a plugin's rule."""
    if rule.name not in load_rules(installed=False):
        return None
    parts = LAYOUT.fullmatch(Path(EXAMPLES, f"{rule.name}.c").read_text())
    assert parts, f"{rule.name}.c is not laid out like the other examples"
    paragraphs = re.sub(r"(?m)^// ?", "", parts["comment"]).strip().split("\n\n")
    code = (textwrap.dedent(parts[name]).strip() for name in ("shared", "bad", "good"))
    return Example([" ".join(each.split()) for each in paragraphs], parts["options"] or "", *code)


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, WIDTH, break_long_words=False, break_on_hyphens=False)


def as_text(rule: Rule) -> str:
    blocks = [f"{rule.name} ({rule.level})", _wrapped(rule.summary)]
    if example := example_of(rule):
        blocks += map(_wrapped, example.paragraphs)
        blocks += (f"{title}:\n{textwrap.indent(code, '    ')}" for title, code in example.listings)
    return "\n\n".join(filter(None, blocks))


def _summary(rule: Rule) -> str:
    """Markdown would take the underscores of OpenCL's names for emphasis."""
    return re.sub(r"--\w+|\b\w*_\w*", r"`\g<0>`", rule.summary)


def _page(rule: Rule) -> str:
    example = example_of(rule)
    assert example
    blocks = [f"# {rule.name}", f"Level: {rule.level}", *map(_wrapped, (_summary(rule), *example.paragraphs))]
    blocks += (f"{title}:\n\n```c\n{code}\n```" for title, code in example.listings)
    source = f"[{rule.name}.c](../../clcheck/rules/examples/{rule.name}.c)"
    return "\n\n".join([*blocks, f"[All rules](README.md). This page is made from {source}.\n"])


def _index(rules: Iterable[Rule]) -> str:
    rows = "".join(f"| [{each.name}]({each.name}.md) | {each.level} | {_summary(each)} |\n" for each in rules)
    return f"# Rules\n\n{INTRODUCTION}\n\n| Rule | Level | Fires when |\n|---|---|---|\n{rows}"


def pages() -> dict[str, str]:
    """By file name."""
    rules = [each for _, each in sorted(load_rules(installed=False).items())]
    return {"README.md": _index(rules)} | {f"{each.name}.md": _page(each) for each in rules}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(sys.argv[1], name).write_text(text)
