"""clcheck doctor: finds the loaders and drivers, and runs a known fault through each route to them."""

import argparse
import os
import shutil
from collections import Counter
from typing import Any

from clcheck.doctor.drivers import registered_drivers, vendors
from clcheck.doctor.trials import CrashError, TrialError, ask, try_route
from clcheck.terminal import printable

SETTINGS = ("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH", "OPENCL_LAYERS", "LD_PRELOAD")
LOADERS = {
    "dlsym": ("system loader", "install ocl-icd-libopencl1 (Debian, Ubuntu) or ocl-icd (Fedora, Arch, conda-forge)"),
    "pyopencl": ("pyopencl's loader", "pip install --force-reinstall pyopencl"),
}
GET_DRIVER = "install your GPU vendor's driver, or for the CPU pocl-opencl-icd (Debian, Ubuntu) or pocl (Fedora, Arch)"
FIND_CULPRIT = "one driver is the likely cause; set OCL_ICD_VENDORS to one .icd file at a time"
TOOLS = {"addr2line": "stacks have no file or line", "readelf": "stacks name only exported functions"}
VERDICTS = {
    0: "ready",
    1: "not ready: see FAILED above",
    3: "not ready: there is no OpenCL device to check programs on",
}


class Chart:
    """Prints each result as it comes, since a trial can take seconds."""

    def __init__(self) -> None:
        self.states: Counter[str] = Counter()
        self.trials = 0

    def heading(self, text: str) -> None:
        print(printable(text), flush=True)

    def add(self, state: str, text: str, remedy: str = "") -> None:
        self.states[state] += 1
        print(f"  {state:8} {printable(text)}", flush=True)
        if remedy:
            print(f"  {'':8} help: {printable(remedy)}", flush=True)

    @property
    def status(self) -> int:
        return 1 if self.states["FAILED"] else 0 if self.trials else 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 ready; 1 a driver or a route failed; 3 no OpenCL device was found."


def _check_tools(chart: Chart) -> None:
    for tool, loss in TOOLS.items():
        if path := shutil.which(tool):
            chart.add("ok", path)
        else:
            chart.add("missing", f"{tool}: without it, {loss}", "install binutils")


def _check_loaders(chart: Chart) -> dict[str, list[dict[str, Any]]]:
    """Returns the platforms of each loader that works."""
    platforms = {}
    for route, (name, remedy) in LOADERS.items():
        try:
            loader = ask("loader", route)
        except CrashError as error:
            chart.add("FAILED", f"{name}, while it listed the platforms: {error}", FIND_CULPRIT)
        except TrialError as error:
            chart.add("missing", f"{name}: {error}", remedy)
        else:
            platforms[route] = loader["platforms"]
            chart.add("ok", f"{name}: {loader['path']}")
    return platforms


def _check_drivers(chart: Chart, any_platform: bool) -> None:
    drivers = list(registered_drivers())
    for driver in drivers:
        if driver.problem:
            remedy = f"install the driver again, or remove {driver.registered_in}"
            chart.add("FAILED", f"{driver.registered_in}: {driver.problem}", remedy)
        else:
            chart.add("ok", f"{driver.registered_in}: {driver.library}")
    if not drivers:  # a loader may have a folder of its own, as conda's does
        chart.add("note" if any_platform else "missing", f"no driver is registered in {vendors()}")
    if not any_platform:
        chart.add("missing", "no loader lists a platform", GET_DRIVER)


def _title(platform: dict[str, Any]) -> str:
    version = platform["version"].partition("  ")[0]  # PoCL goes on with its build settings
    return f"{platform['name']} ({version}): {platform.get('device') or 'no device'}"


def _routes_by_platform(platforms: dict[str, list[dict[str, Any]]]) -> dict[str, list[tuple[str, str, int]]]:
    """For each platform, the routes to it: a label, a name, and the platform's place in that loader's list."""
    routes: dict[str, list[tuple[str, str, int]]] = {}
    for loader, listed in platforms.items():
        for index, platform in enumerate(listed):
            device, own = platform.get("device"), routes.setdefault(_title(platform), [])
            if device and loader == "pyopencl":
                own.append(("pyopencl", "pyopencl", index))
            elif device:
                own += [("linked", "linked", index), ("dlopen and dlsym", "dlsym", index)]
                if platform["setter"]:
                    own.append((f"extension pointer ({platform['setter']})", "extension", index))
    return routes


def _check_routes(chart: Chart, routes: list[tuple[str, str, int]]) -> None:
    if not routes:
        chart.add("missing", "the driver finds no device", "check its hardware, its permissions and its own settings")
    for label, route, index in routes:
        chart.trials += 1
        try:
            try_route(route, index)
        except TrialError as error:
            chart.add("FAILED", f"{label}: {error}")
        else:
            chart.add("ok", f"{label}: the known fault was found")


def main(options: argparse.Namespace) -> int:
    chart = Chart()
    if settings := [name for name in SETTINGS if os.environ.get(name)]:
        chart.heading("Environment")
        for name in settings:
            chart.add("note", f"{name}={os.environ[name]}")
    chart.heading("Tools")
    _check_tools(chart)
    chart.heading("Loaders")
    platforms = _check_loaders(chart)
    chart.heading("Drivers")
    _check_drivers(chart, any(platforms.values()))
    for title, routes in _routes_by_platform(platforms).items():
        chart.heading(title)
        _check_routes(chart, routes)
        for loader, listed in platforms.items():
            if title not in map(_title, listed):
                remedy = "with OCL_ICD_DEBUG=7, ocl-icd tells why it skips a driver"
                chart.add("missing", f"{LOADERS[loader][0]} does not list this platform", remedy)
    caveat = ", apart from what is missing above" if not chart.status and chart.states["missing"] else ""
    chart.heading(f"clcheck: {VERDICTS[chart.status]}{caveat}")
    return chart.status
