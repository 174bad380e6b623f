"""The shape of a log's records, and their way from and to JSON.

Decoding into these classes checks every type that the writers rely on, several times faster than `json` builds dicts.
`log.schema.json` describes the same fields for other readers.
"""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec

SCHEMA = 1
LEVELS = ("error", "warning", "note")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]  # what SQLite can add up
_COUNTS_PIECE = 1 << 16
_NO_COUNTS = msgspec.Raw(b"null")


class Part(msgspec.Struct, gc=False):
    pass


class Frame(Part):
    function: str | None = None
    file: str | None = None
    line: int | None = None
    module: str | None = None
    offset: int | None = None
    library: bool | None = None


class Related(Part):
    label: str
    stack: list[Frame] | None = None


class Objector(Part):
    name: str
    limit: int | None = None


class Resources(Part):
    constant_bytes: int | None = None
    constant_args: int | None = None
    work_group_size: int | None = None
    local_bytes: int | None = None


class Device(Part):
    name: str
    target: bool | None = None
    limits: Resources | None = None
    failed: list[str] | None = None


class Event(Part, tag_field="event", tag=str.lower):
    schema: Literal[1]


class Violation(Event):
    level: Literal["error", "warning", "note"]
    rule: str
    id: Annotated[str, msgspec.Meta(pattern=r"^[\w.:-]+$")]
    message: str
    timestamp: str | None = None
    call: str | None = None
    hint: str | None = None
    detail: str | None = None
    kernel: str | None = None
    arg: str | None = None
    arg_index: int | None = None
    actual: int | None = None
    limit: int | None = None
    device: str | None = None
    target: str | None = None
    also: list[Objector] | None = None
    pid: int | None = None
    host: str | None = None
    test: str | None = None
    stack: list[Frame] | None = None
    related: list[Related] | None = None


class Kernel(Event):
    kernel: str
    timestamp: str | None = None
    launches: int | None = None
    peak: Resources | None = None
    devices: list[Device] | None = None


class Summary(Event):
    errors: int
    warnings: int
    timestamp: str | None = None
    notes: int | None = None
    counts: msgspec.Raw = _NO_COUNTS  # left as text: it has an entry for each finding
    launches: int | None = None
    processes: int | None = None
    unchecked: list[str] | None = None
    suppressed: int | None = None
    unused_suppressions: list[str] | None = None
    targets: list[str] | None = None
    failures: list[str] | None = None
    command: list[str] | None = None
    host: str | None = None
    exit_status: int | None = None

    def occurrences(self) -> Iterator[dict[str, int]]:
        """`counts`, in pieces of bounded size. An id has no comma, so any comma is a place to cut."""
        text = memoryview(self.counts)
        if self.counts == _NO_COUNTS:
            return
        opening, start = b"", 0
        while len(text) - start > _COUNTS_PIECE:
            piece = bytes(text[start : start + _COUNTS_PIECE]).rpartition(b",")[0]
            yield _decode_counts(opening + piece + b"}")
            opening, start = b"{", start + len(piece) + 1
        yield _decode_counts(opening + text[start:])


Known = Violation | Kernel | Summary
EVENTS = ("violation", "kernel", "summary")

decode_known = msgspec.json.Decoder(Known).decode
_decode_counts = msgspec.json.Decoder(dict[str, Count]).decode


def convert_known(record: dict[str, Any]) -> Known:
    """As `decode_known`, for a record that is already a dict."""
    counts = msgspec.Raw(dumps(record.get("counts")))
    known: Known = msgspec.convert({**record, "counts": counts}, Known)
    return known


# msgspec refuses lone surrogates, which stand for the undecodable bytes of a path; `json` takes them.


def loads(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except ValueError:
        return json.loads(line.decode("utf-8-sig", errors="surrogateescape"))


def dumps(value: object) -> str:
    """Compact JSON in ASCII, which cannot act on a terminal."""
    try:
        return msgspec.json.encode(value).decode("ascii").replace("\x7f", "\\u007f")
    except UnicodeError:
        return json.dumps(value, separators=(",", ":"))
