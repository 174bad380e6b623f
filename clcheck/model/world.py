"""What the checker knows of a run, and of each process in it."""

import itertools
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from clcheck._shim import lib
from clcheck.errors import ClcheckError
from clcheck.model.kernels import Context, Program, Signature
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


class KernelCounter:
    """The counters of all kernels with one name: two of launches, four peaks, and the marks."""

    ON_FIRST_DEVICE, ON_OTHERS, CONSTANT_BYTES, WORK_GROUP_SIZE, LOCAL_BYTES, CONSTANT_ARGS, MARKS, COUNT = range(8)


HAS_REQUIRED_SIZE, FIRST_DEVICE = 1, 2  # marks; the higher ones are for other devices that a kernel was launched on


@dataclass(eq=False)
class Process:
    pid: int
    contexts: deque[Context] = field(default_factory=deque)
    programs: dict[int, int] = field(default_factory=dict)  # the number of each by its handle, oldest first
    links: dict[int, tuple[Program, Tag]] = field(default_factory=dict)  # in progress, by call
    builds: dict[int, Program] = field(default_factory=dict)  # what each build in progress replaces
    untracked_kinds: set[str] = field(default_factory=set)  # that an unknown extension may create
    clearances: dict[tuple[int, int], int] = field(default_factory=dict)  # how many were wanted, by key
    shared: dict[Hashable, list[bytes]] = field(default_factory=dict)  # clearances that fit other shapes of kernel
    kernel_states: set[int] = field(default_factory=set)  # those that have been given them


class World:
    def __init__(self, targets: Sequence[Profile]) -> None:
        self.targets = tuple(targets)
        self.tags = Numbering(UNKNOWN)
        self.signatures: Numbering[Signature] = Numbering()
        self.even_numbers = itertools.count(2, 2)
        self.programs: dict[int, Program] = {}
        self.program_count = 0
        self.kernel_counters: dict[str, int] = {}  # the first of each name's
        self.kernel_names: dict[int, str] = {}  # the reverse
        self.broken_rules: dict[str, dict[Profile, set[str]]] = {}  # by kernel name
        self.device_marks: dict[Profile, int] = {}
        self.unchecked: dict[str, None] = {}
        self.saw_context = False
        self.counters_used: int = lib.COUNTER_FIRST_FREE
        self.nameless_launches = self.new_counters(1)
        # With --leaks: gives the counter of living objects for a call that creates one of this kind.
        self.tally: Callable[[Any, str], int] | None = None

    def live_state(self, tag: Tag) -> int:
        """What the record of such an object holds while the program has a reference."""
        return self.tags.number(tag) << 1 | 1

    def new_counters(self, count: int) -> int:
        if self.counters_used + count > lib.COUNTERS:
            raise ClcheckError(f"the run needs more than {lib.COUNTERS:,} counters for its kernels and findings")
        self.counters_used += count
        return self.counters_used - count

    def counters_of_kernel(self, name: str) -> int:
        if name not in self.kernel_counters:
            first = self.kernel_counters[name] = self.new_counters(KernelCounter.COUNT)
            self.kernel_names[first] = name
        return self.kernel_counters[name]

    def has_room_for_kernels(self, count: int) -> bool:
        """Kernels that may never be created get half of the counters at most."""
        return bool(self.counters_used + count * KernelCounter.COUNT <= lib.COUNTERS // 2)

    def mark_of(self, device: Profile) -> int:
        return self.device_marks.setdefault(device, FIRST_DEVICE << len(self.device_marks) % 63)

    def note_unchecked(self, sentence: str) -> None:
        self.unchecked[sentence] = None
