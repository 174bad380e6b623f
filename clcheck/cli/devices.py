"""clcheck devices: lists installed devices and targets, and saves them as a profile."""

import argparse
import os
import sys
from typing import NamedTuple

from clcheck.errors import UsageError
from clcheck.model.profile import Profile
from clcheck.targets import make_profile, stored, tables, unknown_limits
from clcheck.targets.files import read_text
from clcheck.targets.installed import installed_devices
from clcheck.targets.lookup import built_in, describe
from clcheck.targets.making import Description
from clcheck.terminal import printable

INSTALLED = "installed"


class Listed(NamedTuple):
    description: Description
    position: int | None = None  # among the installed devices

    @property
    def label(self) -> str:
        return self.description["name"] if self.position is None else f"{INSTALLED}:{self.position}"

    @property
    def profile(self) -> Profile:
        return make_profile(**self.description)._replace(name=self.label)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME|FILE",
        help=f"a target, a group, a profile, the output of clinfo, '{INSTALLED}' or '{INSTALLED}:N' (default: all)",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON in place of tables")
    output.add_argument(
        "--save", metavar="FILE", help="write the named devices, or else the installed ones, as a profile for --target"
    )


def _tell(message: str) -> None:
    print(f"clcheck: {printable(message)}", file=sys.stderr)


def _installed() -> list[Listed]:
    return [Listed(each, position) for position, each in enumerate(installed_devices(_tell))]


def _select(names: list[str]) -> list[Listed]:
    wanted = [name for name in names if name.partition(":")[0] == INSTALLED]
    targets = [Listed(each) for each in describe(name for name in names if name not in wanted)]
    present = _installed() if wanted else []
    labels = [each.label for each in present]
    if wanted and not present:
        raise UsageError("no OpenCL device is installed; name a target or a file")
    for name in wanted:
        if name not in (INSTALLED, *labels):
            raise UsageError(f"there is no {name!r}; the installed devices are {', '.join(labels)}")
    return [each for each in present if INSTALLED in wanted or each.label in wanted] + targets


def _as_json(device: Listed) -> dict[str, object]:
    profile = device.profile
    derived = {
        "non_uniform_work_groups": profile.non_uniform_work_group_support,
        "vendor_behaviour": profile.vendor or None,
        "max_global_size": profile.max_global_size,
        "local_mem_reserved": profile.local_mem_reserved,
        "kernel_limit_is_advice": profile.kernel_limit_is_advice,
        "unchecked": unknown_limits(profile),
    }
    return {**device.description, "installed": device.position is not None, "derived": derived}


def _holds_other_data(path: str) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) == 0:
        return False
    try:
        stored.read_descriptions(read_text(path), fallback_name="", source="")
    except (UsageError, ValueError, RecursionError):
        return True
    return False


def _save(devices: list[Listed], path: str) -> None:
    # 'clcheck devices --save clinfo.txt' is an easy slip, and must not cost the dump.
    if _holds_other_data(path):
        raise UsageError(f"{path} exists and is not a profile; --save takes the file to write")
    try:
        with open(path, "w", encoding="utf-8") as file:
            file.write(stored.dumps(each.description for each in devices))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    _tell(f"saved {', '.join(each.description['name'] for each in devices)} to {path}")


def main(options: argparse.Namespace) -> int:
    if options.save is not None:
        _save(_select(options.names or [INSTALLED]), options.save)
        return 0
    devices = _select(options.names) if options.names else _installed() + [Listed(each) for each in built_in()]
    if options.json:
        sys.stdout.write(stored.dumps(map(_as_json, devices)))
    else:
        text = tables.render([each.profile for each in devices], details=bool(options.names))
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 0
