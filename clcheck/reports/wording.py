"""The phrases that every format shares, and the choice of frames to show. Nothing here is escaped."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache

TYPE_CHECKING = False  # importing typing would delay the program under test
if TYPE_CHECKING:
    from typing import Any

Record = Mapping[str, "Any"]

_DETAIL_LINES = 40

# The summary's lists of sentences, from the mildest to the gravest, with the label of each.
CAVEATS = {
    "unmatched_filters": "filter",
    "unused_suppressions": "unused suppression",
    "unchecked": "unchecked",
    "endings": "run",
    "failures": "clcheck failed",
    "incomplete": "incomplete",
}
GAPS = ("failures", "incomplete")  # with either, findings may be missing


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith(("ch", "s")) else "s"
    return f"{count:,} {noun}{ending}"


def short_path(path: str) -> str:
    """`path` relative to the working directory if it lies beneath it, else as it is."""
    try:
        return _relative_to(os.getcwd(), path)
    except OSError:  # the program under test may have removed it
        return path


@lru_cache(1024)
def _relative_to(folder: str, path: str) -> str:
    normal, prefix = os.path.normpath(path), folder + os.sep
    return normal.removeprefix(prefix) if normal.startswith(prefix) else path


def user_frames(stack: Sequence[Record] | None) -> Sequence[Record]:
    """The stack from the user's innermost frame to their outermost; all of it if none is theirs."""
    stack = stack or ()
    own = [index for index, frame in enumerate(stack) if not frame.get("library")]
    return stack[own[0] : own[-1] + 1] if own else stack


def user_place(stack: Sequence[Record] | None) -> Record | None:
    """The frame to send the user to: the first of their own with a file, else the nearest thing to it."""
    return min(stack or (), key=lambda frame: (bool(frame.get("library")), not frame.get("file")), default=None)


def frame_parts(frame: Record) -> tuple[str, str]:
    """A frame's name and place: the function and file:line, or else symbol+offset and the module."""
    function = frame.get("function")
    if frame.get("file"):
        line = f":{frame['line']}" if frame.get("line") else ""
        return function or "??", short_path(frame["file"]) + line
    offset = "" if frame.get("offset") is None else f"+{frame['offset']:#x}"
    module = short_path(frame["module"]) if frame.get("module") else ""
    return (function + offset, module) if function else ("??", module + offset)


def call_phrase(record: Record) -> str:
    """Such as 'in clSetKernelArg, argument 2'; empty for a finding that belongs to no call."""
    if not record.get("call"):
        return ""
    argument = "" if record.get("arg_index") is None else f", argument {record['arg_index']}"
    return f"in {record['call']}{argument}"


def also_phrase(record: Record) -> str:
    """The other devices and targets that object, grouped by their limit."""
    names: dict[int | None, list[str]] = {}
    for other in record.get("also") or ():
        names.setdefault(other.get("limit"), []).append(other["name"])
    return "; ".join(", ".join(group) + ("" if limit is None else f" ({limit:,})") for limit, group in names.items())


def origins_phrase(finding: Record, field: str) -> str:
    """The tests or hosts of a merged finding."""
    names = finding.get(f"{field}s") or ()
    unnamed = finding[f"{field}_count"] - len(names) if names else 0
    return ", ".join(names) + (f" and {unnamed:,} more" if unnamed else "")


def detail_lines(record: Record) -> list[str]:
    lines: list[str] = (record.get("detail") or "").strip("\r\n").expandtabs().splitlines()
    if len(lines) > _DETAIL_LINES:
        lines[_DETAIL_LINES:] = [f"... {counted(len(lines) - _DETAIL_LINES, 'more line')} in the log"]
    return lines


def caveats(summary: Record) -> list[tuple[str, str]]:
    """What keeps a report from being the whole truth, as pairs of summary field and sentence."""
    return [(field, f"{label}: {each}") for field, label in CAVEATS.items() for each in summary.get(field) or ()]


def is_complete(summary: Record) -> bool:
    return not any(map(summary.get, GAPS))


def tone(summary: Record) -> str:
    if summary.get("errors") or not is_complete(summary):
        return "error"
    return "warning" if summary.get("warnings") else "good"


def verdict(summary: Record) -> str:
    """The outcome in one line."""
    found = [counted(summary[f"{level}s"], level) for level in ("error", "warning") if summary.get(f"{level}s")]
    if not is_complete(summary):
        outcome = "INCOMPLETE" + (f", with {' and '.join(found)} so far" if found else ", so not known to be clean")
    else:
        outcome = " and ".join(found) or "no errors or warnings"
    extras = [
        counted(summary["notes"], "note") if summary.get("notes") else "",
        f"{summary['suppressed']:,} suppressed" if summary.get("suppressed") else "",
        f"{summary['filtered']:,} filtered out" if summary.get("filtered") else "",
        f"{len(summary['unchecked']):,} unchecked" if summary.get("unchecked") else "",
    ]
    if any(extras):
        outcome += f" ({', '.join(filter(None, extras))})"
    launches, processes = summary.get("launches") or 0, summary.get("processes") or 0
    if not (launches or processes or is_complete(summary)):
        return outcome  # zero here means unknown
    return f"{outcome}; {counted(launches, 'launch')} in {counted(processes, 'process')}"
