"""Reads a log one record at a time."""

import codecs
import os
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from clcheck.errors import UsageError
from clcheck.reports import records

LogPath = str | os.PathLike[str]

_LONGEST_LINE = 1 << 28  # room for the summary of ten million findings


class LogError(UsageError):
    """A file cannot be read as a log."""


class IncompleteLogError(LogError):
    """Raised after the last record of a log that is cut short or damaged."""


class _DamagedLineError(Exception):
    pass


def read_log(path: LogPath) -> Iterator[dict[str, Any]]:
    """The `violation`, `kernel` and `summary` records of a log, with their types checked; '-' is standard input."""
    for _, line in scan(path):
        yield records.loads(line)


def scan(path: LogPath) -> Iterator[tuple[records.Known, bytes]]:
    """As `read_log`, but each record comes as a typed object along with its line, which is faster."""
    name = os.fspath(path)
    try:
        with open(0 if name == "-" else name, "rb", buffering=1 << 16, closefd=name != "-") as stream:
            yield from _scan_stream(stream, name)
    except OSError as error:
        raise LogError(f"cannot read {name}: {error.strerror}") from error


def _scan_stream(stream: BinaryIO, name: str) -> Iterator[tuple[records.Known, bytes]]:
    last: records.Known | None = None
    record: records.Known | None
    first_damaged = None
    number = 0
    for number, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), b""), 1):
        try:
            record = records.decode_known(line)
        except (ValueError, RecursionError):
            try:
                record = _decode_unusual(line, name, number, recognised=bool(last or first_damaged))
            except _DamagedLineError:
                first_damaged = first_damaged or number
                continue
            if record is None:
                continue
        last = record
        yield record, line
    if first_damaged:
        raise IncompleteLogError(f"{name} is cut short or damaged at line {first_damaged:,}")
    if not isinstance(last, records.Summary):
        state = f"ends at line {number:,} without a summary" if number else "is empty"
        raise IncompleteLogError(f"{name} {state}: the run was killed or is still going, or the file was cut")


def _decode_unusual(line: bytes, name: str, number: int, *, recognised: bool) -> records.Known | None:
    """A line that the fast decoder refused: None if it is to be skipped, else a record or an error that says why."""
    text = line.removeprefix(codecs.BOM_UTF8).strip()
    if not text:
        return None
    try:
        record = records.loads(text)
    except (ValueError, RecursionError):
        # A first line that breaks off, at the end of the file or where another log follows, is still a log's.
        if recognised or (text.startswith(b"{") and (not line.endswith(b"\n") or b'"event"' in text)):
            raise _DamagedLineError from None
        raise LogError(f"{name} is not a clcheck log: line {number:,} is not one JSON object in UTF-8") from None
    if not (isinstance(record, dict) and "event" in record and isinstance(record.get("schema"), int)):
        raise LogError(f"{name} is not a clcheck log: line {number:,} lacks an 'event' or a 'schema' number")
    if record["schema"] > records.SCHEMA:
        raise LogError(
            f"{name}:{number}: the log has schema {record['schema']} and this clcheck reads {records.SCHEMA}; "
            "upgrade clcheck"
        )
    if record["event"] not in records.EVENTS:
        return None
    try:
        return records.convert_known(record)
    except ValueError as error:
        raise LogError(f"{name}:{number}: invalid {record['event']} record: {error}") from None
