"""Reads logs into typed objects."""

import os
from dataclasses import dataclass, field

from clcheck.errors import ClcheckError, UsageError
from clcheck.testing.findings import Finding


@dataclass(frozen=True)
class Log:
    findings: list[Finding]  # the errors, then the warnings; one for each id
    notes: list[Finding] = field(repr=False)
    counts: dict[str, int] = field(repr=False)  # occurrences, by id
    launches: int
    suppressed: int
    unused_suppressions: list[str]
    unchecked: list[str]

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.level == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [each for each in self.findings if each.level == "warning"]


def read_log(path: str | os.PathLike[str], *more: str | os.PathLike[str]) -> Log:
    """Merges logs as `clcheck report` does. One that may lack findings raises ClcheckError, and never looks clean."""
    from clcheck.reports.merge import merge_logs  # every checked pytest session imports this module

    with merge_logs([path, *more]) as report:
        summary = report.summary
        if summary["failures"]:
            raise ClcheckError(f"clcheck failed: {'; '.join(summary['failures'])}")
        if summary["incomplete"]:
            raise UsageError("; ".join(summary["incomplete"]))
        found = [Finding.from_record(each) for each in report.findings()]
    return Log(
        findings=[each for each in found if each.level != "note"],
        notes=[each for each in found if each.level == "note"],
        counts={each.id: each.record["count"] for each in found},
        **{name: summary[name] for name in ("launches", "suppressed", "unused_suppressions", "unchecked")},
    )
