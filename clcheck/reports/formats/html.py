"""One page that needs no network and runs no script."""

import shlex
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import jinja2

from clcheck.reports import matrix, wording
from clcheck.reports.excerpts import excerpt_reader
from clcheck.reports.merge import Report
from clcheck.reports.wording import Record
from clcheck.terminal import printable

# More would only stall the browser.
_MOST_FINDINGS = 2000
_MOST_KERNELS = 2000
_MOST_UNFOLDED = 10

_RESOURCE_TITLES = {
    "constant_bytes": "Constant bytes",
    "constant_args": "Constant arguments",
    "work_group_size": "Work-group size",
    "local_bytes": "Local bytes",
}


@dataclass(frozen=True)
class Bar:
    """Use against a limit, drawn to the scale of the greater."""

    used: int
    limit: int
    owner: str | None

    def _percent(self, value: int) -> float:
        return 1000 * max(value, 0) // max(self.used, self.limit, 1) / 10  # in integers, which may exceed a float

    @property
    def within(self) -> float:
        return self._percent(min(self.used, self.limit))

    @property
    def beyond(self) -> float:
        return self._percent(self.used - self.limit)


def _finding_bar(finding: Record) -> Bar | None:
    used, limit = finding.get("actual"), finding.get("limit")
    # Where `limit` is an exact size or an alignment, a value below it is not headroom.
    if used is None or limit is None or used <= limit:
        return None
    return Bar(used, limit, finding.get("target") or finding.get("device"))


def _kernel_bar(kernel: Record, resource: str) -> Bar | None:
    """The kernel's peak against the tightest known limit."""
    used = (kernel.get("peak") or {}).get(resource)
    limits = [((device.get("limits") or {}).get(resource), device["name"]) for device in kernel.get("devices") or ()]
    known = [(limit, name) for limit, name in limits if limit is not None]
    return Bar(used, *min(known)) if known and used is not None else None


def _spell_out_controls(value: object) -> object:
    return printable(value) if type(value) is str else value  # a macro's Markup has been through here already


def write(report: Report, stream: TextIO) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clcheck.reports", "formats"),
        autoescape=True,
        finalize=_spell_out_controls,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.globals.update(
        wording=wording,
        matrix=matrix,
        excerpt=excerpt_reader(),
        finding_bar=_finding_bar,
        kernel_bar=_kernel_bar,
        shell_line=shlex.join,
    )
    groups: dict[tuple[str, str], list[Record]] = {}
    for finding in islice(report.findings(), _MOST_FINDINGS):
        groups.setdefault((finding["level"], finding["rule"]), []).append(finding)
    page = environment.get_template("page.html").generate(
        report=report,
        summary=report.summary,
        groups=groups,
        left_out=max(report.listed - _MOST_FINDINGS, 0),
        unfolded=report.listed <= _MOST_UNFOLDED,
        kernels=matrix.ranked(report.kernels)[:_MOST_KERNELS],
        columns=matrix.columns(report.kernels),
        resources=_RESOURCE_TITLES,
    )
    stream.writelines(page)
