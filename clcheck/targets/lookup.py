"""Finds the devices behind the names that users give."""

import os
from collections.abc import Iterable

from clcheck.errors import UsageError, suggestion
from clcheck.model.profile import Profile
from clcheck.targets.making import Description, make_profile, package_data


def built_in() -> list[Description]:
    return list(package_data("builtin.json")["devices"])


def built_in_names() -> dict[str, list[Description]]:
    """Each target and each group, with the devices that it stands for."""
    names: dict[str, list[Description]] = {}
    for each in built_in():
        for name in (each["name"], *each.get("groups", ())):
            names.setdefault(name, []).append(each)
    return names


def _find(name: str) -> list[Description]:
    known = built_in_names()
    if name in known:
        return known[name]
    if os.path.lexists(name) or os.sep in name:
        from clcheck.targets.files import read_file

        return read_file(name)
    nearest = suggestion(name.lower(), known) or "; 'clcheck devices' lists the targets"
    raise UsageError(f"unknown target {name!r}: no built-in target, group or file has that name{nearest}")


def with_distinct_names(descriptions: Iterable[Description]) -> list[Description]:
    """Numbers the namesakes. A finding names its target, so a built-in name is kept for the built-in device."""
    known = built_in_names()
    named: dict[str, Description] = {}
    numbers: dict[str, int] = {}
    for each in descriptions:
        name = stem = each["name"]
        while name in named or known.get(name, [each]) != [each]:
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem}-{numbers[stem]}"
        named[name] = {**each, "name": name}
    return list(named.values())


def describe(names: Iterable[str]) -> list[Description]:
    """The devices behind `names`, each once, in the order given."""
    found: list[Description] = []
    for name in names:
        found += [each for each in _find(name) if each not in found]
    return with_distinct_names(found)


def resolve(names: Iterable[str]) -> list[Profile]:
    """The targets behind built-in names, groups and files."""
    return [make_profile(**each, is_target=True) for each in describe(names)]
