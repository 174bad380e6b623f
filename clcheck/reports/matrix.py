"""Arranges `kernel` records as a matrix of kernels against devices and targets."""

from __future__ import annotations

TYPE_CHECKING = False  # importing typing would delay the program under test
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from clcheck.reports.wording import Record

    Column = tuple[bool, str]  # whether it is a target, and its name


def column_of(device: Record) -> Column:
    return bool(device.get("target")), device["name"]


def column_title(column: Column) -> str:
    target, name = column
    return name if target else f"{name} (real)"


def columns(kernels: Iterable[Record]) -> list[Column]:
    """Real devices and then targets, each in order of appearance."""
    found = dict.fromkeys(column_of(device) for kernel in kernels for device in kernel.get("devices") or ())
    return sorted(found, key=lambda column: column[0])


def cells(kernel: Record, wanted: Sequence[Column]) -> list[Record | None]:
    """The kernel's entry for each column; None where it was not held to that device."""
    devices = {column_of(device): device for device in kernel.get("devices") or ()}
    return [devices.get(column) for column in wanted]


def outcome(cell: Record | None) -> str:
    return "-" if cell is None else ", ".join(cell.get("failed") or ()) or "fits"


def fails(kernel: Record) -> bool:
    return any(device.get("failed") for device in kernel.get("devices") or ())


def ranked(kernels: Iterable[Record]) -> list[Record]:
    """Kernels that fail somewhere come first."""
    return sorted(kernels, key=lambda kernel: (not fails(kernel), kernel["kernel"]))
