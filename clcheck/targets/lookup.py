"""Finds the devices behind the names that users give."""

import os
from collections.abc import Iterable

from clcheck.errors import UsageError, suggestion
from clcheck.model.profile import Profile
from clcheck.targets.making import Description, make_profile, package_data


def built_in() -> list[Description]:
    return list(package_data("builtin.json")["devices"])


def _built_in_names() -> dict[str, list[Description]]:
    """Each target and each group, with the devices that it stands for."""
    names: dict[str, list[Description]] = {}
    for each in built_in():
        for name in (each["name"], *each.get("groups", ())):
            names.setdefault(name, []).append(each)
    return names


def _find(name: str) -> list[Description]:
    known = _built_in_names()
    if name in known:
        return known[name]
    if os.path.lexists(name) or os.sep in name:
        from clcheck.targets.files import read_file

        return read_file(name)
    nearest = suggestion(name.lower(), known) or "; 'clcheck devices' lists the targets"
    raise UsageError(f"unknown target {name!r}: no built-in target, group or file has that name{nearest}")


def _with_distinct_names(descriptions: Iterable[Description]) -> list[Description]:
    """Numbers the namesakes from 2, since a finding tells targets apart by name."""
    named: dict[str, Description] = {}
    for each in descriptions:
        name, number = each["name"], 1
        while name in named:
            number += 1
            name = f"{each['name']}-{number}"
        named[name] = {**each, "name": name}
    return list(named.values())


def _essence(description: Description) -> Profile:
    return make_profile(**description)._replace(source="", note="", groups=())


def describe(names: Iterable[str]) -> list[Description]:
    """The devices behind `names`, each once, in the order given."""
    found: list[Description] = []
    seen: set[Profile] = set()
    for name in names:
        # Like cards within one file all count; a device that an earlier name gave does not.
        fresh = [each for each in _find(name) if _essence(each) not in seen]
        seen.update(map(_essence, fresh))
        found += fresh
    return _with_distinct_names(found)


def resolve(names: Iterable[str]) -> list[Profile]:
    """The targets behind built-in names, groups and files."""
    return [make_profile(**each, is_target=True) for each in describe(names)]
