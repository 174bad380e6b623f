"""One JSON object, with a line for each kernel and finding."""

from collections.abc import Iterable
from typing import TextIO

from clcheck.reports.merge import Report
from clcheck.reports.records import SCHEMA, dumps


def write_array(items: Iterable[str], stream: TextIO) -> None:
    """Streams items that are JSON already."""
    stream.write("[")
    for index, item in enumerate(items):
        stream.write((",\n" if index else "\n") + item)
    stream.write("\n]")


def write(report: Report, stream: TextIO) -> None:
    stream.write(f'{{"schema":{SCHEMA},"summary":{dumps(report.summary)},\n"kernels":')
    write_array(map(dumps, report.kernels), stream)
    stream.write(',\n"findings":')
    write_array(map(dumps, report.findings()), stream)
    stream.write("}\n")
