"""What rules are written with, the built-in ones and users' own alike."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from clcheck.model.arguments import Argument
from clcheck.model.call import Call
from clcheck.model.objects import Place
from clcheck.model.opencl import CONSTANTS
from clcheck.model.profile import Profile

LEVELS = ("note", "warning", "error")


class Breach(NamedTuple):
    """A value, and the devices and targets whose limits it breaks, tightest first."""

    actual: int
    objectors: tuple[tuple[int, Profile], ...]

    @property
    def limit(self) -> int:
        return self.objectors[0][0]

    @property
    def profile(self) -> Profile:
        return self.objectors[0][1]

    def __str__(self) -> str:
        return f"{self.profile.name} allows {self.limit:,}"

    def only(self, wanted: Callable[[Profile], bool]) -> "Breach | None":
        kept = tuple(each for each in self.objectors if wanted(each[1]))
        return Breach(self.actual, kept) if kept else None


def over(actual: int, profiles: Iterable[Profile], limit: Callable[[Profile], int | None]) -> Breach | None:
    """Holds a value against one limit of each profile. A limit of None is unknown, and lets everything pass."""
    limits = [(most, profile) for profile in profiles if (most := limit(profile)) is not None]
    if not limits or actual <= min(most for most, _ in limits):
        return None
    return Breach(actual, tuple(sorted((each for each in limits if actual > each[0]), key=lambda each: each[0])))


def over_all(actual: int, call: Call, limit: Callable[[Profile], int | None]) -> Breach | None:
    """For a value that is legal as long as one of the installed devices can take it."""
    devices = [(limit(device), device) for device in call.devices]
    roomiest = [max(devices, key=lambda each: each[0] or 0)[1]] if devices and all(m for m, _ in devices) else []
    return over(actual, [*roomiest, *call.world.targets], limit)


class Problem(NamedTuple):
    """What a rule yields. A breach gives `actual` and `limit`, and says who objects."""

    message: str
    hint: str | None = None
    argument: Argument | str | None = None  # of the kernel, or the name of the call's own parameter
    breach: Breach | None = None
    actual: int | None = None
    limit: int | None = None
    level: str | None = None  # in place of the rule's
    code: str | None = None  # likewise
    history: Sequence[Place] = ()
    detail: str | None = None
    variant: str = ""  # keeps apart problems that would otherwise count as one
    is_echo: bool = False  # follows from a finding that was reported earlier, so it only explains a refusal


Finder = Callable[[Any], Iterable[Problem] | None]


class Check(NamedTuple):
    view: type[Call]
    refused: bool
    find: Finder


class Rule:
    def __init__(self, name: str, level: str, code: str | None, summary: str, on_bad_handles: bool = False) -> None:
        self.name, self.level, self.summary, self.on_bad_handles = name, level, summary, on_bad_handles
        self.code = code  # the error that a driver gives for it, without CL_
        self.checks: list[Check] = []

    def find(self, call: Call) -> Iterable[Problem]:
        """Runs the rule's first check, so that another can apply it to more calls."""
        return self.checks[0].find(call) or ()

    def also(self, *, on: type[Call] = Call, refused: bool = False) -> Callable[[Finder], Finder]:
        """Adds another check to the rule."""

        def add(find: Finder) -> Finder:
            self.checks.append(Check(on, refused, find))
            return find

        return add


def rule(
    name: str,
    level: str = "error",
    *,
    on: type[Call] = Call,
    code: str | None = None,
    refused: bool = False,
    on_bad_handles: bool = False,
) -> Callable[[Finder], Rule]:
    """Makes a rule of a function that takes a call and yields problems. Its docstring is the rule's summary.

    It sees calls of the view `on` before the driver does, or with `refused`, those that the driver has refused for no
    known reason. Calls with a dead or invalid handle are left out, unless `on_bad_handles`.
    """
    if level not in LEVELS:
        raise ValueError(f"rule {name!r} has level {level!r}, which is none of {', '.join(LEVELS)}")
    if code and code not in CONSTANTS:
        raise ValueError(f"rule {name!r} has the unknown error code {code!r}")

    def make(find: Finder) -> Rule:
        made = Rule(name, level, code, " ".join((find.__doc__ or "").split()), on_bad_handles)
        made.also(on=on, refused=refused)(find)
        return made

    return make


def sides(sizes: Iterable[int]) -> str:
    return " x ".join(f"{each}" for each in sizes)
