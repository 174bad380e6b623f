"""Findings and summaries as text for a terminal. `clcheck run` imports this, so it imports little."""

from __future__ import annotations

import os

from clcheck.reports import matrix, wording
from clcheck.terminal import printable

TYPE_CHECKING = False  # importing typing would delay the program under test
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import IO, Any

    from clcheck.reports.wording import Record

_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "good": "32", "bold": "1", "dim": "2", "help": "1;32"}
_WIDTH = 120
_NAME_WIDTH = 40  # a longer name, such as a C++ template, does not push the other rows aside
_FRAMES = 6
_MATRIX_ROWS = 20


def use_colour(stream: IO[Any] | None) -> bool:
    if stream is None or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return stream.isatty()


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and style in _STYLES else text


def _stack_lines(stack: Sequence[Record] | None, colour: bool) -> list[str]:
    frames = wording.user_frames(stack)
    place = wording.user_place(frames)
    shown = list(frames[:_FRAMES])
    if place is not None and place not in shown:
        shown[-1] = place
    rows = [[printable(part) for part in wording.frame_parts(frame)] for frame in shown]
    width = max((len(name) for name, _ in rows if len(name) <= _NAME_WIDTH), default=0)
    lines = [
        "    " + _paint(f"{name:{width}}  {where}".rstrip(), "dim", colour and bool(frame.get("library")))
        for frame, (name, where) in zip(shown, rows, strict=True)
    ]
    if len(frames) > len(shown):
        lines.append("    " + _paint(f"... {wording.counted(len(frames) - len(shown), 'more frame')}", "dim", colour))
    return lines


def render_finding(record: Record, *, colour: bool = False, count: int = 1) -> str:
    """A `violation` record that occurred `count` times, without a trailing newline."""
    level = record["level"]
    title = _paint(printable(f"{level}[{record['rule']}]"), level, colour)
    lines = [f"{title}: {_paint(printable(record['message']), 'bold', colour)}"]
    context = [wording.call_phrase(record), f"{count:,} times" if count > 1 else ""]
    if any(context):
        lines.append("  " + printable("; ".join(filter(None, context))))
    lines += _stack_lines(record.get("stack"), colour)
    for related in record.get("related") or ():
        if related.get("stack"):
            lines += [f"  {printable(related['label'])}:", *_stack_lines(related["stack"], colour)]
    lines += [f"  | {printable(line)}".rstrip() for line in wording.detail_lines(record)]
    if also := wording.also_phrase(record):
        lines.append(f"  also: {printable(also)}")
    if tests := wording.origins_phrase(record, "test"):
        lines.append(f"  tests: {printable(tests)}")
    if (record.get("host_count") or 0) > 1:  # one host is the usual case, and no news
        lines.append(f"  hosts: {printable(wording.origins_phrase(record, 'host'))}")
    if record.get("hint"):
        lines.append(f"  {_paint('help', 'help', colour)}: {printable(record['hint'])}")
    return "\n".join(lines)


def _legend(entries: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for entry in entries:
        if not lines or len(lines[-1]) + len(entry) + 2 > _WIDTH:
            lines.append("")
        lines[-1] += f"  {entry}"
    return lines


def _table(rows: list[list[str]], gap: str, colour: bool) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for number, (name, *cells) in enumerate(rows):
        line = f"  {name:{widths[0]}} "
        for cell, width in zip(cells, widths[1:], strict=True):
            style = "bold" if number == 0 else {"fits": "good", ".": "good", "-": "dim"}.get(cell, "error")
            line += gap + _paint(cell, style, colour) + " " * (width - len(cell))
        lines.append(line.rstrip())
    return lines


def _abbreviate(rows: list[list[str]]) -> tuple[list[list[str]], list[str]]:
    """The table with a number for each device and a letter for each kind of failure, and the legend to both."""
    header, *body = rows
    failures = dict.fromkeys(cell for row in body for cell in row[1:] if cell not in ("fits", "-"))
    letters = {cell: chr(ord("A") + index % 26) + str(index // 26 or "") for index, cell in enumerate(failures)}
    codes = {"fits": ".", **letters}
    short = [[header[0], *map(str, range(1, len(header)))]]
    short += [[name, *(codes.get(cell, cell) for cell in cells)] for name, *cells in body]
    legend = _legend(f"{number} {name}" for number, name in enumerate(header[1:], 1))
    return short, legend + _legend(f"{code} {cell}" for cell, code in codes.items())


def _matrix_lines(kernels: Sequence[Record], colour: bool) -> list[str]:
    columns = matrix.columns(kernels)
    failing = sum(map(matrix.fails, kernels))
    shown = matrix.ranked(kernels)[:_MATRIX_ROWS]
    heading = f"kernels against targets: {len(kernels) - failing:,} of {len(kernels):,} fit everywhere"
    rows = [["kernel", *(printable(matrix.column_title(column)) for column in columns)]]
    for kernel in shown:
        name = printable(kernel["kernel"])
        if len(name) > _NAME_WIDTH:
            name = f"{name[: _NAME_WIDTH - 18]}...{name[-15:]}"  # generated names often differ only at the end
        rows.append([name, *(printable(matrix.outcome(cell)) for cell in matrix.cells(kernel, columns))])
    too_wide = max(map(len, _table(rows, "  ", colour=False))) > _WIDTH
    rows, legend = _abbreviate(rows) if too_wide else (rows, [])
    table = _table(rows, " " if too_wide else "  ", colour)
    if hidden := len(kernels) - len(shown):
        misfits = f"{failing - len(shown):,} failing" if failing > len(shown) else "all fitting"
        table.append(f"  ... {wording.counted(hidden, 'more kernel')}, {misfits}; see 'clcheck report --format html'")
    return [heading, *table, *legend]


def render_summary(summary: Record, kernels: Sequence[Record] = (), *, colour: bool = False) -> str:
    """The matrix if there are targets, the caveats and one closing line, without a trailing newline."""
    lines = []
    if any(device.get("target") for kernel in kernels for device in kernel.get("devices") or ()):
        lines += _matrix_lines(kernels, colour)
    for field, sentence in wording.caveats(summary):
        lines.append(_paint(printable(sentence), "error", colour and field in wording.GAPS))
    return "\n".join([*lines, f"clcheck: {_paint(wording.verdict(summary), wording.tone(summary), colour)}"])
