"""A finding, as a typed object."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from clcheck.reports.text import render_finding
from clcheck.reports.wording import user_place


@dataclass(frozen=True)
class Frame:
    function: str | None = None
    file: str | None = None
    line: int | None = None
    module: str | None = None
    library: bool = False

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Frame":
        return cls(**_fields_of(cls, record))


@dataclass(frozen=True, repr=False)
class Finding:
    """The fields are those of the log's `violation` record; `str` gives the text that `clcheck run` prints."""

    rule: str
    level: Literal["error", "warning", "note"]
    id: str
    message: str
    hint: str | None = None
    call: str | None = None
    kernel: str | None = None
    arg: str | None = None
    arg_index: int | None = None
    actual: int | None = None
    limit: int | None = None
    device: str | None = None
    target: str | None = None
    test: str | None = None
    record: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Finding":
        return cls(**_fields_of(cls, {**record, "record": record}))

    @property
    def stack(self) -> list[Frame]:
        """Innermost first."""
        return [Frame.from_record(each) for each in self.record.get("stack") or ()]

    @property
    def place(self) -> Frame | None:
        """The user's innermost frame."""
        frame = user_place(self.record.get("stack"))
        return Frame.from_record(frame) if frame else None

    def __str__(self) -> str:
        return render_finding(self.record)

    def __repr__(self) -> str:
        return f"<{self.level}[{self.rule}]: {self.message!r}>"


def _fields_of(kind: type[Frame | Finding], record: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: record[each.name] for each in fields(kind) if record.get(each.name) is not None}
