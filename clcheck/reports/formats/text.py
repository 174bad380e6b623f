"""The findings and the summary, as `clcheck run` prints them."""

from typing import TextIO

from clcheck.reports.merge import Report
from clcheck.reports.text import render_finding, render_summary, use_colour


def write(report: Report, stream: TextIO) -> None:
    colour = use_colour(stream)
    for finding in report.findings():
        stream.write(render_finding(finding, colour=colour, count=finding["count"]) + "\n\n")
    stream.write(render_summary(report.summary, report.kernels, colour=colour) + "\n")
