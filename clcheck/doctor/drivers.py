"""Finds the drivers that are registered with the loaders."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clcheck.doctor.trials import TrialError, ask

SYSTEM_VENDORS = "/etc/OpenCL/vendors"


class Driver(NamedTuple):
    registered_in: str
    library: str
    problem: str | None


def vendors() -> Path:
    """The folder or the one file that names the drivers, as ocl-icd finds it."""
    folder = Path(os.environ.get("OPENCL_VENDOR_PATH") or SYSTEM_VENDORS)
    chosen = os.environ.get("OCL_ICD_VENDORS")
    if chosen and chosen.endswith(".icd") and "/" not in chosen and (folder / chosen).exists():
        return folder / chosen
    return Path(chosen) if chosen else folder


def _load(registered_in: str, library: str) -> Driver:
    try:
        ask("driver", library)
    except TrialError as error:
        return Driver(registered_in, library, str(error))
    return Driver(registered_in, library, None)


def _read(file: Path) -> Driver:
    try:
        library = os.fsdecode(file.read_bytes()[:4096]).partition("\n")[0].partition("\0")[0]
    except OSError as error:
        return Driver(str(file), "", error.strerror)
    return _load(str(file), library) if library else Driver(str(file), "", "the file is empty")


def registered_drivers() -> Iterator[Driver]:
    place = vendors()
    if place.is_dir():
        yield from map(_read, sorted(place.glob("*.icd")))
    elif place.suffix == ".icd":
        yield _read(place)
    elif ".so" in place.name:
        yield _load("OCL_ICD_VENDORS", str(place))
    for library in filter(None, os.environ.get("OCL_ICD_FILENAMES", "").split(":")):
        yield _load("OCL_ICD_FILENAMES", library)
