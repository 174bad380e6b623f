"""Collects the built-in rules and those of plugins."""

import importlib
import os
import re
import runpy
import sys
from collections.abc import Iterator, Mapping
from functools import cache

from clcheck.errors import UsageError
from clcheck.model.call import Call
from clcheck.rules.api import Rule

# A blocked call returns the code of the first error, so these go from the most basic fault to the least.
TOPICS = (
    "handles arguments constants work_groups resources buffers images transfers pointers programs"
    " events features queries settings refusals"
)
ENTRY_POINTS = "clcheck.rules"


def _rules_in(names: Mapping[str, object]) -> list[Rule]:
    return [each for each in names.values() if isinstance(each, Rule)]


def _installed_plugins() -> Iterator[tuple[str, str]]:
    """Importing importlib.metadata and having it read every package costs more than all the rest of start-up."""
    for folder in filter(os.path.isdir, sys.path):
        for name in sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else ():
            listing = os.path.join(folder, name, "entry_points.txt")
            if name.endswith((".dist-info", ".egg-info")) and os.access(listing, os.R_OK):
                with open(listing, "rb") as file:
                    if f"[{ENTRY_POINTS}]".encode() not in file.read():
                        continue
                from importlib.metadata import Distribution

                for entry in Distribution.at(os.path.dirname(listing)).entry_points.select(group=ENTRY_POINTS):
                    yield entry.name, entry.module


def _line_in(path: str, error: BaseException) -> str:
    import traceback

    lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
    return f":{lines[-1]}" if lines else ""


def _plugin_rules(label: str, source: str, *, is_file: bool) -> list[Rule]:
    if is_file and not os.path.isfile(source):
        raise UsageError(f"cannot load plugin {label}: there is no such file")
    try:
        rules = _rules_in(runpy.run_path(source) if is_file else vars(importlib.import_module(source)))
    except (Exception, SystemExit) as error:
        place = label + _line_in(source, error)
        raise UsageError(f"cannot load plugin {place}: {type(error).__name__}: {error}") from error
    if not rules:
        raise UsageError(f"plugin {label} defines no rule; decorate a function with @clcheck.plugin.rule(NAME)")
    for each in rules:
        if not (isinstance(each.name, str) and re.fullmatch(r"\w[\w.-]*", each.name)):
            raise UsageError(f"plugin {label} names a rule {each.name!r}; use letters, digits and hyphens")
        if not all(isinstance(check.view, type) and issubclass(check.view, Call) for check in each.checks):
            raise UsageError(f"plugin {label}: rule {each.name!r} must be on= a class of calls, such as Launch")
    return rules


@cache
def load_rules(plugin_files: tuple[str, ...] = (), *, installed: bool = True) -> dict[str, Rule]:
    found = [
        each for topic in TOPICS.split() for each in _rules_in(vars(importlib.import_module(f"clcheck.rules.{topic}")))
    ]
    for name, module in _installed_plugins() if installed else ():
        found += _plugin_rules(name, module, is_file=False)
    for path in dict.fromkeys(map(os.path.realpath, plugin_files)):
        found += _plugin_rules(path, path, is_file=True)
    rules: dict[str, Rule] = {}
    for each in found:
        if rules.setdefault(each.name, each) is not each:
            raise UsageError(f"two rules are named {each.name!r}")
    return rules
