"""JUnit XML, with a test case for each finding and one for the run as a whole."""

from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

from clcheck.reports import wording
from clcheck.reports.merge import Report
from clcheck.reports.text import render_finding, render_summary
from clcheck.terminal import printable


def _attributes(**values: object) -> str:
    # `printable` spells out every character that XML forbids; the text renderers have done so for the bodies.
    return "".join(f" {name}={quoteattr(printable(str(value)))}" for name, value in values.items() if value is not None)


def _element(tag: str, body: str, **attributes: object) -> str:
    return f"<{tag}{_attributes(**attributes)}>{escape(body)}</{tag}>"


def _finding_case(finding: wording.Record, *, fails: bool) -> str:
    place = wording.user_place(finding.get("stack")) or {}
    subject = finding.get("kernel") or finding.get("call") or finding["rule"]
    attributes = _attributes(
        classname=f"clcheck.{finding['rule']}",
        name=f"{subject} [{finding['id']}]",
        file=wording.short_path(place["file"]) if place.get("file") else None,
        line=place.get("line"),
    )
    text = render_finding(finding, count=finding["count"])
    if fails:
        outcome = _element("failure", text, message=finding["message"], type=finding["level"])
    else:
        outcome = _element("skipped", text, message=f"{finding['level']}: {finding['message']}")
    return f"<testcase{attributes}>{outcome}</testcase>\n"


def _run_case(report: Report) -> str:
    text = render_summary(report.summary, report.kernels)
    if report.summary["complete"]:
        outcome = _element("system-out", text)
    else:
        outcome = _element("error", text, message=wording.verdict(report.summary), type="incomplete")
    return f'<testcase classname="clcheck" name="the logs are complete">{outcome}</testcase>\n'


def write(report: Report, stream: TextIO) -> None:
    # `--fail-on never` is for getting past the step that makes the report; errors still show as failures.
    failures = min(report.listed, report.count_from("error" if report.fail_on == "never" else report.fail_on))
    totals = _attributes(
        name="clcheck", tests=report.listed + 1, failures=failures, errors=int(not report.summary["complete"])
    )
    stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites{totals}>\n')
    stream.write(f"<testsuite{totals}{_attributes(skipped=report.listed - failures)}>\n{_run_case(report)}")
    for index, finding in enumerate(report.findings()):  # gravest first
        stream.write(_finding_case(finding, fails=index < failures))
    stream.write("</testsuite>\n</testsuites>\n")
