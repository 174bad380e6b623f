"""Adds up the `kernel` and `summary` records of several runs."""

from collections import Counter
from typing import Any

import msgspec

from clcheck.reports import records, wording

_NAMED_COMMANDS = 10


class KernelTotals:
    """Kernels by name: launches add up, peaks and failures accumulate, and the tightest limit stands."""

    def __init__(self) -> None:
        self._kernels: dict[str, records.Kernel] = {}

    def add(self, new: records.Kernel) -> None:
        kept = self._kernels.setdefault(new.kernel, new)
        if kept is new:
            return
        kept.launches = (kept.launches or 0) + (new.launches or 0)
        kept.peak = _combine(kept.peak, new.peak, greatest=True)
        if kept.devices == new.devices:  # as with the ranks of one job
            return
        devices = {(bool(device.target), device.name): device for device in kept.devices or ()}
        for other in new.devices or ():
            device = devices.setdefault((bool(other.target), other.name), other)
            device.limits = _combine(device.limits, other.limits, greatest=False)
            device.failed = sorted({*(device.failed or ()), *(other.failed or ())})
        kept.devices = list(devices.values())

    def result(self) -> list[dict[str, Any]]:
        return [msgspec.to_builtins(kernel) for kernel in self._kernels.values()]


def _combine(
    one: records.Resources | None, other: records.Resources | None, *, greatest: bool
) -> records.Resources | None:
    if one is None or other is None or one == other:
        return one or other
    choose = max if greatest else min
    pairs = zip(msgspec.structs.astuple(one), msgspec.structs.astuple(other), strict=True)
    return records.Resources(*(choose((each for each in pair if each is not None), default=None) for pair in pairs))


class SummaryTotals:
    """What the summaries say beyond the numbers of findings, which only merging by id can give."""

    def __init__(self) -> None:
        self._sums = dict.fromkeys(("launches", "processes", "suppressed"), 0)
        # Dicts serve as sets that keep their order.
        self._lists: dict[str, dict[str, None]] = {
            field: {} for field in ("targets", "unchecked", "failures", "incomplete", "hosts")
        }
        self._unused: list[str] | None = None
        self._commands: list[list[str]] = []
        self._statuses: Counter[int | None] = Counter()

    def add(self, summary: records.Summary) -> None:
        for field in self._sums:
            self._sums[field] += getattr(summary, field) or 0
        for field in ("targets", "unchecked", "failures"):
            self._lists[field].update(dict.fromkeys(getattr(summary, field) or ()))
        if summary.host:
            self._lists["hosts"][summary.host] = None
        # A suppression that any one run needed is in use.
        unused = summary.unused_suppressions or []
        self._unused = unused if self._unused is None else list(filter(set(unused).__contains__, self._unused))
        if summary.command and summary.command not in self._commands and len(self._commands) < _NAMED_COMMANDS:
            self._commands.append(summary.command)
        self._statuses[summary.exit_status] += 1

    def add_gap(self, sentence: str) -> None:
        self._lists["incomplete"][sentence] = None

    def result(self) -> dict[str, Any]:
        endings = [
            f"{wording.counted(runs, 'run')} ended with exit status {status}"
            for status, runs in self._statuses.items()
            if status not in (None, 0, 1)
        ]
        return {
            "runs": self._statuses.total(),
            **self._sums,
            **{field: list(entries) for field, entries in self._lists.items()},
            "unused_suppressions": self._unused or [],
            "endings": endings,
            "commands": self._commands,
        }
