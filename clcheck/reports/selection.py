"""Which findings and kernels a report covers."""

from collections.abc import Iterable

from clcheck.errors import suggestion

_REMEMBERED_NAMES = 4096


class NameFilter:
    """Admits the wanted names, or all if none is given, and remembers enough to point out a misspelling."""

    def __init__(self, noun: str, wanted: Iterable[str] = ()) -> None:
        self._noun = noun
        self.wanted = dict.fromkeys(wanted, False)  # with whether each has been seen
        self._others: set[str] = set()

    def admits(self, name: str | None) -> bool:
        if not self.wanted:
            return True
        if name in self.wanted:
            self.wanted[name] = True
            return True
        if name and len(self._others) < _REMEMBERED_NAMES:
            self._others.add(name)
        return False

    def complaints(self) -> list[str]:
        return [
            f"the logs have no {self._noun} {name!r}{suggestion(name, sorted(self._others))}"
            for name, seen in self.wanted.items()
            if not seen
        ]
