"""Finding and reading included files."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from clcheck.signatures.limits import Budget
from clcheck.signatures.text import clean


class File(NamedTuple):
    path: str  # relative for an embedded header, else absolute
    text: str  # cleaned


class Includes:
    def __init__(self, cwd: str, directories: tuple[str, ...], headers: Mapping[str, str], budget: Budget) -> None:
        self._cwd = os.path.abspath(cwd)
        self._directories = [os.path.join(self._cwd, directory) for directory in directories]
        self._headers = {os.path.normpath(name): text for name, text in headers.items()}
        self._budget = budget
        self._files: dict[str, File | None] = {}

    def find(self, name: str, includer: str) -> File | None:
        """Look beside `includer` (if any), among the embedded headers, in the -I directories, then in cwd."""
        for directory in (os.path.dirname(includer), "", *self._directories, self._cwd):
            path = os.path.normpath(os.path.join(directory, name))
            if path not in self._files:
                self._files[path] = self._load(path)
            if self._files[path]:
                return self._files[path]
        return None

    def _load(self, path: str) -> File | None:
        text = self._headers.get(path)
        # Regular files only: opening a FIFO would block, or take input that is meant for the program.
        if text is None and os.path.isabs(path) and os.path.isfile(path):
            try:
                with open(path, "rb") as file:
                    text = file.read(min(os.path.getsize(path), self._budget.characters_left + 1)).decode(
                        errors="replace"
                    )
            except OSError:
                return None
        if text is None:
            return None
        self._budget.spend(len(text))
        return File(path, clean(text))
