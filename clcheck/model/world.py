"""What the checker knows of a run, and of each process in it."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from clcheck._shim import lib
from clcheck.errors import ClcheckError
from clcheck.model.kernels import Context, Device, KernelFunction, Program, Shape
from clcheck.model.profile import Profile

T = TypeVar("T", bound=Hashable)


class Tag(NamedTuple):
    """What never changes about an object. Its number is in the object's record, so one comparison checks it all."""

    kind: str
    context: Context | None = None
    about: Any = None  # the Device of a device or queue, the Shape of a kernel, the type of a memory object


UNKNOWN = Tag("unknown")


class Numbering(Generic[T]):
    """Small numbers for values, the same in every process, so that a forked child's records stay right."""

    def __init__(self, *first: T) -> None:
        self.values = list(first)
        self._numbers = {value: number for number, value in enumerate(first)}

    def number(self, value: T) -> int:
        number = self._numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


@dataclass(eq=False)
class KernelUse:
    """The launches of all kernels with one name."""

    counters: int  # the first of: launches, then the peaks in the order of PEAKS
    shapes: dict[Shape, None] = field(default_factory=dict)
    failed: dict[Profile, set[str]] = field(default_factory=dict)  # the names of rules


PEAKS = ("constant_bytes", "work_group_size", "local_bytes")


@dataclass(eq=False)
class Process:
    pid: int
    contexts: deque[Context] = field(default_factory=deque)
    programs: deque[tuple[int, int]] = field(default_factory=deque)  # the handle of each, and its number
    links: dict[int, tuple[Program, Tag]] = field(default_factory=dict)  # in progress, by call
    builds: dict[int, Program] = field(default_factory=dict)  # what each build in progress replaces
    untracked_kinds: set[str] = field(default_factory=set)  # that an unknown extension may create
    clearances: dict[tuple[int, int], int] = field(default_factory=dict)  # how many were wanted, by key


class World:
    def __init__(self, targets: Sequence[Profile]) -> None:
        self.targets = tuple(targets)
        self.tags = Numbering(UNKNOWN)
        self.functions: Numbering[KernelFunction] = Numbering()
        self.programs: dict[int, Program] = {}
        self.program_count = 0
        self.kernel_uses: dict[str, KernelUse] = {}
        self.launched: set[tuple[Shape, Device]] = set()
        self.unchecked: dict[str, None] = {}
        self.saw_context = False
        self.counters_used: int = lib.COUNTER_FIRST_FREE
        self.nameless_launches = self.new_counters(1)
        # With --leaks: gives the counter of living objects for a call that creates one of this kind.
        self.tally: Callable[[Any, str], int] | None = None

    def new_counters(self, count: int) -> int:
        if self.counters_used + count > lib.COUNTERS:
            raise ClcheckError(f"the run needs more than {lib.COUNTERS:,} counters for its kernels and findings")
        self.counters_used += count
        return self.counters_used - count

    def kernel_use(self, name: str) -> KernelUse:
        if name not in self.kernel_uses:
            self.kernel_uses[name] = KernelUse(self.new_counters(1 + len(PEAKS)))
        return self.kernel_uses[name]

    def note_unchecked(self, sentence: str) -> None:
        self.unchecked[sentence] = None
