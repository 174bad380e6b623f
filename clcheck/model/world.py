"""What the checker knows of a run, and of each process in it."""

import itertools
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from clcheck._shim import lib
from clcheck.errors import ClcheckError
from clcheck.model.kernels import UNKNOWN_PROGRAM, Context, Parameter, Program, Shape
from clcheck.model.profile import Profile

T = TypeVar("T", bound=Hashable)


class Tag(NamedTuple):
    """What never changes about an object. Its number is in the object's record, so one comparison checks it all."""

    kind: str
    context: Context | None = None
    about: Any = None  # the Device of a device or queue, the devices of a kernel, the type of a memory object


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


class KernelCounter:
    """The counters of all kernels with one name: two of launches, four peaks, and two of marks."""

    COUNT: int = lib.COUNTERS_OF_NAME
    ON_FIRST_DEVICE, ON_OTHERS, CONSTANT_BYTES, WORK_GROUP_SIZE, LOCAL_BYTES, CONSTANT_ARGS, MARKS, GAPS = range(COUNT)


HAS_REQUIRED_SIZE, FIRST_DEVICE = 1, 2  # marks; the higher ones are for other devices that a kernel was launched on
OWN_COUNTERS = lib.COUNTERS - lib.MOST_NAMES * KernelCounter.COUNT
BINARY_SIZES = 1024  # binaries are counted by their size, modulo this


class Process:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.contexts: deque[Context] = deque()
        self.programs: dict[int, int] = {}  # the number of each by its handle, oldest first
        self.links: dict[int, tuple[Program, Tag]] = {}  # in progress, by call
        self.untracked_kinds: set[str] = set()  # that an unknown extension may create
        self.clearances: dict[tuple[int, int], int] = {}  # how many were wanted, by key


class World:
    def __init__(self, targets: Sequence[Profile], kernel_name: Callable[[int], str]) -> None:
        self.targets = tuple(targets)
        self.kernel_name = kernel_name  # by the first of its counters
        self.tags = Numbering(UNKNOWN)
        self.shapes: Numbering[Shape] = Numbering()
        self.parameters: Numbering[Parameter] = Numbering()
        self.traits = Numbering(UNKNOWN_PROGRAM.traits)
        self.facts: Numbering[Hashable] = Numbering(None)  # of hooks/functions/listings.py
        self.programs: dict[int, Program] = {}
        self.program_numbers = itertools.count(1)
        self.shared_programs: dict[Program, int] = {}  # the numbers that stand for every program with these values
        self.broken_rules: dict[str, dict[Profile, set[str]]] = {}  # by kernel name
        self.device_marks: dict[Profile, int] = {}
        self.unchecked: dict[str, None] = {}
        self.gaps: Numbering[str] = Numbering()  # likewise, with a place for a kernel's name
        self.saw_context = False
        self.counters_used: int = lib.COUNTER_FIRST_FREE
        self.nameless_launches = self.new_counters(1)
        self.binaries_made = self.new_counters(BINARY_SIZES)
        # With --leaks: gives the counter of living objects for a call that creates one of this kind.
        self.tally: Callable[[Any, str], int] | None = None

    def new_counters(self, count: int) -> int:
        if self.counters_used + count > OWN_COUNTERS:
            raise ClcheckError(f"the run needs more than {OWN_COUNTERS:,} counters for its findings")
        self.counters_used += count
        return self.counters_used - count

    def mark_of(self, device: Profile) -> int:
        return self.device_marks.setdefault(device, FIRST_DEVICE << len(self.device_marks) % 63)

    def mark_of_gap(self, sentence: str) -> int:
        return 1 << self.gaps.number(sentence)

    def note_unchecked(self, sentence: str) -> None:
        self.unchecked[sentence] = None
