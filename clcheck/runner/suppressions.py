"""Decides which findings the user has accepted, and remembers which suppressions were needed."""

import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from clcheck.runner.stacks import Frame

MOST_NAMED = 10


def _path_matches(path: str | None, pattern: str, root: str) -> bool:
    """A pattern may name the end of a path, or a directory in it; but not one above the project, such as ~/src."""
    if not path:
        return False
    if not os.path.isabs(pattern) and (real := os.path.realpath(path)).startswith(f"{root}/"):
        path = real.removeprefix(f"{root}/")
    starts = ("",) if pattern.startswith("./") else ("", "*/")
    return any(fnmatchcase(path, start + os.path.normpath(pattern) + end) for start in starts for end in ("", "/*"))


def _conditions(ignore: Mapping[str, str]) -> dict[str, str]:
    return {key: pattern for key, pattern in ignore.items() if key != "root"}


def _matches(ignore: Mapping[str, str], identity: Mapping[str, Any], frames: Sequence[Frame]) -> bool:
    root = ignore.get("root", "")
    for key, pattern in _conditions(ignore).items():
        if key in ("rule", "kernel"):
            holds = identity.get(key) is not None and fnmatchcase(identity[key], pattern)
        else:  # only the innermost frame that has one: code that merely calls the faulty code is not its owner
            path = next(filter(None, (getattr(each, key) for each in frames)), None)
            holds = _path_matches(path, pattern, root) or (key == "module" and _is_in_module(frames, pattern, root))
        if not holds:
            return False
    return True


def _is_in_module(frames: Sequence[Frame], pattern: str, root: str) -> bool:
    """Also by a library's name without its version, and by a Python module's dotted name."""
    if not frames:
        return False
    if frames[0].module:
        return _path_matches(frames[0].module, f"{pattern}.*", root)
    folder = pattern.replace(".", "/")
    return any(_path_matches(frames[0].file, each, root) for each in (folder, f"{folder}.py"))


class Suppressions:
    def __init__(self, ignores: list[dict[str, str]], baseline: Mapping[str, str]) -> None:
        self.ignores, self.baseline = ignores, baseline
        self._used_ignores: set[int] = set()
        self._used_ids: set[str] = set()

    def match(self, finding_id: str, identity: Mapping[str, Any], frames: Sequence[Frame]) -> bool:
        matching = {index for index, each in enumerate(self.ignores) if _matches(each, identity, frames)}
        self._used_ignores |= matching
        if finding_id in self.baseline:
            self._used_ids.add(finding_id)
        return bool(matching) or finding_id in self.baseline

    def unused(self) -> list[str]:
        ignores = [
            "ignore " + ", ".join(f"{key} {pattern}" for key, pattern in _conditions(each).items())
            for index, each in enumerate(self.ignores)
            if index not in self._used_ignores
        ]
        entries = [
            f"baseline entry {name} ({rule})" for name, rule in self.baseline.items() if name not in self._used_ids
        ]
        if len(entries) > MOST_NAMED:
            entries[MOST_NAMED:] = [f"{len(entries) - MOST_NAMED:,} more baseline entries"]
        return ignores + entries
