"""Turns what a device says about itself into a profile."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypedDict

from clcheck.errors import UsageError
from clcheck.model.profile import Profile
from clcheck.targets.limits import QUERIES, checked


class _Required(TypedDict):
    name: str
    limits: dict[str, object]


class Description(_Required, total=False):
    """A device as files store it: the arguments of `make_profile`."""

    device: str
    device_type: str
    vendor: str
    platform: str
    driver: str
    version: str
    source: str
    note: str
    groups: list[str]


@cache
def package_data(name: str) -> Any:
    # importlib.resources takes longer to import than all of this takes to run.
    with open(os.path.join(os.path.dirname(__file__), name), "rb") as file:
        return json.load(file)


def parse_version(text: str) -> tuple[int, int] | None:
    found = re.match(r"\s*(?:OpenCL\s+)?(\d{1,2})\.(\d{1,2})(?!\d)", text)
    return (int(found[1]), int(found[2])) if found else None


def _vendor_behaviour(identity: Mapping[str, str]) -> Mapping[str, Any]:
    """One sign must show the vendor's own driver, and nothing that is known of the device may rule it out."""
    for vendor in package_data("vendors.json"):
        signs, requires = vendor["signs"].items(), vendor["requires"].items()
        if any(re.search(pattern, identity[key], re.IGNORECASE) for key, pattern in signs) and all(
            re.search(pattern, identity[key], re.IGNORECASE) for key, pattern in requires if identity[key]
        ):
            return dict(vendor["behaviour"])
    return {}


def make_profile(
    name: str,
    *,
    limits: Mapping[str, object],
    device: str = "",
    vendor: str = "",
    driver: str = "",
    version: str = "",
    platform: str = "",
    is_target: bool = False,
    device_type: str = "",
    source: str = "",
    note: str = "",
    groups: Iterable[str] = (),
) -> Profile:
    """`limits` is keyed by CL_DEVICE_* names, and the strings are the driver's own.

    An impossible limit is a UsageError for a target, and unknown for a real device. The profile's `vendor` names
    the vendor whose driver's behaviour applies, and is empty for any other driver.
    """
    fields: dict[str, Any] = {}
    for field, query in QUERIES.items():
        try:
            fields[field] = checked(field, limits.get(query))
        except ValueError as cause:
            if is_target:
                raise UsageError(
                    f"{query} of {name} is {limits[query]!r:.60}, but {cause}; "
                    "correct it, or remove it to leave that limit unchecked"
                ) from None
    number = parse_version(version)
    # The query exists from 3.0. Before that, the version decides.
    if fields.get("non_uniform_work_group_support") is None and number and number < (3, 0):
        fields["non_uniform_work_group_support"] = number >= (2, 0)
    identity = {
        "vendor": vendor,
        "driver": driver,
        "version": version,
        "platform": platform,
        "device_type": device_type,
    }
    return Profile(
        name=name,
        is_target=is_target,
        device=device,
        driver=driver,
        source=source,
        note=note,
        groups=tuple(groups),
        version=number,
        **fields,
        **_vendor_behaviour(identity),
    )
