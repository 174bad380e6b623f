"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from clcheck import __version__
from clcheck.reports import wording
from clcheck.reports.formats.json import write_array
from clcheck.reports.merge import Report
from clcheck.reports.records import dumps
from clcheck.reports.wording import Record
from clcheck.terminal import printable

_SCHEMA_URI = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_INCOMPLETE = "incomplete-log"
# GitHub rejects a whole upload with more results than this, or of more than 10 MB once compressed.
_MOST_RESULTS = 25_000
_MOST_COMPRESSED = 9_000_000
_MOST_FRAMES = 20
_MOST_RELATED = 20
_LONGEST_MESSAGE = 4000
# Square brackets would make a link, and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def _message(*lines: str) -> dict[str, str]:
    text = "\n".join(printable(line) for line in lines if line)
    if len(text) > _LONGEST_MESSAGE:
        text = f"{text[:_LONGEST_MESSAGE]}..."
    return {"text": text.translate(_MESSAGE_ESCAPES) or "(no message)"}


def _quote(path: str) -> str:
    try:
        return quote(os.fsencode(path))
    except UnicodeEncodeError:  # the log was written under another locale
        return quote(path, errors="backslashreplace")


class _Locator:
    """Turns frames into locations relative to the checkout, which is where GitHub looks for them."""

    def __init__(self, fallback: str) -> None:
        here = Path.cwd()
        root = next((folder for folder in (here, *here.parents) if os.path.exists(folder / ".git")), here)
        self._root = os.path.join(root, "")
        self._fallback = fallback

    def bases(self) -> dict[str, Any]:
        return {"SRCROOT": {"uri": f"file://{_quote(self._root)}"}, "FSROOT": {"uri": "file:///"}}

    def _inside(self, path: str) -> bool:
        return os.path.abspath(path).startswith(self._root)

    def of_frame(self, frame: Record) -> dict[str, Any]:
        path = os.path.abspath(frame.get("file") or frame.get("module") or self._fallback)
        base, relative = ("SRCROOT", path.removeprefix(self._root)) if self._inside(path) else ("FSROOT", path)
        line = frame.get("line") if frame.get("file") else None
        physical = {
            "artifactLocation": {"uri": _quote(relative.lstrip("/")) or ".", "uriBaseId": base},
            "region": {"startLine": max(line or 1, 1)},  # GitHub wants one even where there is none
        }
        named = {"logicalLocations": [{"name": printable(frame["function"])}]} if frame.get("function") else {}
        return {"physicalLocation": physical, **named}

    def of_stack(self, stack: Sequence[Record] | None) -> dict[str, Any]:
        """An alert can be shown only in the checkout, so a caller there beats a dependency's own frame."""
        inside = [
            frame
            for frame in stack or ()
            if frame.get("file") and not frame.get("library") and self._inside(frame["file"])
        ]
        return self.of_frame(wording.user_place(inside or stack) or {})


def _result(finding: Record, locator: _Locator) -> dict[str, Any]:
    also = wording.also_phrase(finding)
    result = {
        "ruleId": printable(finding["rule"]),
        "level": finding["level"],
        "message": _message(
            finding["message"],
            wording.call_phrase(finding),
            also and f"also: {also}",
            f"help: {finding['hint']}" if finding.get("hint") else "",
            *wording.detail_lines(finding),
        ),
        "locations": [locator.of_stack(finding.get("stack"))],
        # GitHub reads only the first key. The id outlasts edits, and tells apart two findings on one line.
        "partialFingerprints": {"primaryLocationLineHash": finding["id"], "clcheckId/v1": finding["id"]},
        "occurrenceCount": finding["count"],
    }
    if frames := wording.user_frames(finding.get("stack"))[:_MOST_FRAMES]:
        result["stacks"] = [{"frames": [{"location": locator.of_frame(frame)} for frame in frames]}]
    if related := [each for each in finding.get("related") or () if each.get("stack")][:_MOST_RELATED]:
        result["relatedLocations"] = [
            {"id": number, "message": _message(each["label"]), **locator.of_stack(each["stack"])}
            for number, each in enumerate(related, 1)
        ]
    return result


def _findings(report: Report) -> Iterator[Record]:
    # GitHub would show a run without results as clean, whatever its invocation says.
    if not report.summary["complete"]:
        gaps = [sentence for field, sentence in wording.caveats(report.summary) if field in wording.GAPS]
        message = wording.verdict(report.summary)
        yield {
            "rule": _INCOMPLETE,
            "id": _INCOMPLETE,
            "level": "error",
            "count": 1,
            "message": message,
            "detail": "\n".join(gaps),
        }
    yield from report.findings()


def _rule(name: str, level: str) -> dict[str, Any]:
    if name == _INCOMPLETE:
        description = "A log is cut short or clcheck failed, so findings may be missing."
    else:
        description = f"Run 'clcheck explain {name}' for the rule, with a bad and a good example."
    return {
        "id": name,
        "shortDescription": _message(name),
        "fullDescription": _message(description),
        "help": _message(description),
        "defaultConfiguration": {"level": level},
    }


def _invocation(summary: Record, left_out: int) -> dict[str, Any]:
    notices = [("error" if field in wording.GAPS else "warning", text) for field, text in wording.caveats(summary)]
    if left_out:
        notices.append(("warning", f"{wording.counted(left_out, 'finding')} left out to stay within GitHub's limits"))
    return {
        "executionSuccessful": summary["complete"],
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
    }


def write(report: Report, stream: TextIO) -> None:
    locator = _Locator(fallback=report.logs[0])
    rules: dict[str, str] = {}
    left_out = report.listed + (not report.summary["complete"])

    def results() -> Iterator[str]:
        nonlocal left_out
        compressor, compressed = zlib.compressobj(level=1), 0  # no better than gzip's default, so on the safe side
        for number, finding in enumerate(_findings(report), 1):
            result = _result(finding, locator)
            text = dumps(result)
            compressed += len(compressor.compress(text.encode()))
            if number > _MOST_RESULTS or compressed > _MOST_COMPRESSED:
                return
            rules.setdefault(result["ruleId"], result["level"])
            left_out -= 1
            yield text

    stream.write(f'{{"$schema":"{_SCHEMA_URI}","version":"2.1.0","runs":[{{"results":')
    write_array(results(), stream)
    driver = {"name": "clcheck", "version": __version__, "rules": [_rule(*each) for each in rules.items()]}
    rest = {
        "tool": {"driver": driver},
        "invocations": [_invocation(report.summary, left_out)],
        "originalUriBaseIds": locator.bases(),
    }
    stream.write("".join(f',\n"{key}":{dumps(value)}' for key, value in rest.items()) + "}]}\n")
