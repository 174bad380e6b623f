"""Merges logs into one report."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from clcheck.errors import ClcheckError
from clcheck.reports import records, wording
from clcheck.reports.progress import Progress
from clcheck.reports.reader import IncompleteLogError, LogError, LogPath, scan
from clcheck.reports.selection import NameFilter
from clcheck.reports.store import FindingStore
from clcheck.reports.totals import KernelTotals, SummaryTotals


@dataclass(frozen=True)
class Report:
    logs: Sequence[str]
    summary: dict[str, Any]
    kernels: Sequence[dict[str, Any]]
    findings: Callable[[], Iterator[dict[str, Any]]]
    """Streams the `violation` records, gravest first, each with its `count`, `tests` and `hosts`."""
    level: str
    fail_on: str

    def count_from(self, level: str) -> int:
        """The number of findings at or above `level`."""
        return sum(self.summary[f"{each}s"] for each in records.LEVELS[: records.LEVELS.index(level) + 1])

    @property
    def listed(self) -> int:
        """The length of `findings()`."""
        return self.count_from(self.level)

    @property
    def exit_status(self) -> int:
        if not wording.is_complete(self.summary):
            return 2
        return int(self.fail_on != "never" and self.count_from(self.fail_on) > 0)


class _Merger:
    def __init__(self, store: FindingStore, rules: Iterable[str], kernels: Iterable[str]) -> None:
        self._store = store
        self._rule_filter = NameFilter("finding of rule", rules)
        self._kernel_filter = NameFilter("kernel", kernels)
        self.kernels = KernelTotals()
        self._summaries = SummaryTotals()

    def read(self, name: str, lines: Iterable[tuple[records.Known, bytes]]) -> None:
        unfiltered = not (self._rule_filter.wanted or self._kernel_filter.wanted)
        try:
            for record, line in lines:
                if isinstance(record, records.Violation):
                    self._store.add(record, line, wanted=unfiltered or self._admits(record))
                elif isinstance(record, records.Summary):
                    self._end_run(name, record)
                elif self._kernel_filter.admits(record.kernel):
                    self.kernels.add(record)
        except IncompleteLogError as error:
            self._store.end_run(None)
            self._summaries.add_gap(str(error))

    def _admits(self, record: records.Violation) -> bool:
        return self._rule_filter.admits(record.rule) & self._kernel_filter.admits(record.kernel)  # both must see it

    def _end_run(self, name: str, summary: records.Summary) -> None:
        # The only trace of lost lines, or of a cut log that another was appended to.
        if not (self._store.run_has("error", summary.errors) and self._store.run_has("warning", summary.warnings)):
            self._summaries.add_gap(f"{name} has a summary that disagrees with its findings, so lines are missing")
        try:
            self._store.end_run(summary.occurrences())
        except ValueError as error:
            raise LogError(f"{name}: invalid 'counts' in a summary record: {error}") from None
        self._summaries.add(summary)

    def summary(self) -> dict[str, Any]:
        unmatched = self._rule_filter.complaints() + self._kernel_filter.complaints()
        summary = {**self._store.merge(), **self._summaries.result(), "unmatched_filters": unmatched}
        return {"complete": wording.is_complete(summary), **summary}


@contextmanager
def merge_logs(
    paths: Iterable[LogPath],
    *,
    rules: Iterable[str] = (),
    kernels: Iterable[str] = (),
    level: str = "note",
    fail_on: str = "error",
    progress: Progress | None = None,
) -> Iterator[Report]:
    """The report of these logs, whose findings can be read inside the `with` block.

    A cut log makes the report incomplete; a file that is no log raises `LogError`.
    """
    names = list({os.path.realpath(path): os.fspath(path) for path in paths}.values())  # globs may overlap
    watch = progress or Progress(None)
    try:
        with closing(FindingStore()) as store:
            merger = _Merger(store, rules, kernels)
            for number, name in enumerate(names, 1):
                merger.read(name, watch.track(scan(name), f"reading log {number:,} of {len(names):,}, line"))
            watch.show("merging")
            summary = merger.summary()

            def findings() -> Iterator[dict[str, Any]]:
                return watch.track(store.findings(level), "writing finding", report.listed)

            report = Report(names, summary, merger.kernels.result(), findings, level, fail_on)
            yield report
    except sqlite3.Error as error:
        raise ClcheckError(f"cannot merge the logs in the temporary directory (TMPDIR): {error}") from error
