"""`clcheck report`: merges logs and writes them in one format."""

import argparse
import importlib
import io
import sys
from contextlib import closing

from clcheck.errors import UsageError
from clcheck.reports.merge import Report, merge_logs
from clcheck.reports.output import open_output, refuse_logs
from clcheck.reports.progress import Progress
from clcheck.reports.records import LEVELS
from clcheck.reports.text import render_summary, use_colour

FORMATS = ("text", "json", "sarif", "junit", "html")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("logs", metavar="LOG", nargs="+", help="a log of 'clcheck run --log', or - for standard input")
    add("--format", choices=FORMATS, default="text", help="default: text")
    add("--output", metavar="FILE", default="-", help="default: standard output")
    add("--fail-on", choices=("error", "warning", "never"), default="error", help="when to exit 1; default: error")
    add("--rule", action="append", default=[], help="cover only this rule; repeatable")
    add("--kernel", action="append", default=[], help="cover only this kernel; repeatable")
    add("--level", choices=LEVELS, help="list findings at or above this level; default: warning, and note for json")
    parser.epilog = "Exits with 0, with 1 for findings, or with 2 for a log that is unreadable or incomplete."


def _write(options: argparse.Namespace) -> Report:
    writer = importlib.import_module(f"clcheck.reports.formats.{options.format}")
    level = options.level or ("note" if options.format == "json" else "warning")
    # The destination is opened first, so that a wrong one does not wait for a long merge.
    with (
        open_output(options.output) as stream,
        closing(Progress(sys.stderr)) as progress,
        merge_logs(
            options.logs,
            rules=options.rule,
            kernels=options.kernel,
            level=level,
            fail_on=options.fail_on,
            progress=progress,
        ) as report,
    ):
        if options.output == "-" and not stream.seekable():  # a terminal, or a pipe that may lead to one
            progress.close()
        if isinstance(stream, io.TextIOWrapper):
            # Text follows the terminal's encoding; the other formats declare UTF-8.
            stream.reconfigure(encoding=None if options.format == "text" else "utf-8", errors="backslashreplace")
        writer.write(report, stream)
    return report


def main(options: argparse.Namespace) -> int:
    refuse_logs(options.output, options.logs)
    try:
        report = _write(options)
    except BrokenPipeError:
        raise
    except OSError as error:
        destination = "the report" if options.output == "-" else options.output
        raise UsageError(f"cannot write {destination}: {error.strerror}") from error
    # Where the report is not text on standard output, say why the exit status or an empty report is as it is.
    remarkable = report.exit_status or report.summary["unmatched_filters"]
    if remarkable and (options.format, options.output) != ("text", "-"):
        print(render_summary(report.summary, colour=use_colour(sys.stderr)), file=sys.stderr)
    return report.exit_status
