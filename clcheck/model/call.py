"""One OpenCL call. Subclasses give a closer view of the calls that rules have most to say about."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from clcheck._shim import lib
from clcheck.model.kernels import Context, Device
from clcheck.model.lazy import lazy
from clcheck.model.numbers import shown
from clcheck.model.objects import PLACEHOLDER, Object
from clcheck.model.opencl import CONSTANTS, Function, HandleList
from clcheck.model.profile import Profile
from clcheck.model.trace import Query, Trace, UnreadableError
from clcheck.model.world import Process, Tag, World

LONGEST_TEXT = 1 << 20
LONGEST_LIST = 1 << 16
LONGEST_PROPERTIES = 64
MAY_BE_NULL = (
    r"cl(GetPlatformInfo|GetDeviceIDs|GetExtensionFunctionAddressForPlatform) platform"
    r"|cl(GetKernel\w+GroupInfo\w*|SharedMemAllocINTEL) (in_)?device|clCommand\w+ command_queue"
)


class Call:
    """`call["size"]` is the parameter that the Khronos headers name so."""

    functions: ClassVar[str] = ".*"  # the pattern of the names that this view serves

    def __init__(
        self,
        world: World,
        process: Process,
        trace: Trace,
        function: Function,
        registers: Sequence[int],
        subject_state: int,
        detail: int,
    ) -> None:
        self.world, self.process, self.trace, self.function = world, process, trace, function
        self.name = function.name
        self._registers, self._subject_state = registers, subject_state
        self.detail = detail  # in the key of its clearances: see `detail_of` in native/forward.h
        self.positions = {name: index for index, name in enumerate(function.types)}
        self.status: int | None = None  # what the driver answered, once it has
        self.is_faulty = False  # for hooks: whether a rule has found an error in it
        self.is_blocked = False
        self.actions = 0  # for the shim, from hooks
        self.answer = 0  # the status to return with DO_SKIP

    @classmethod
    def view_for(cls, name: str) -> "type[Call]":
        for view in cls.__subclasses__():
            if re.fullmatch(view.functions, name):
                return view.view_for(name)
        return cls

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def __getitem__(self, name: str) -> int:
        index = self.positions[name]
        if name == "param_name":  # it is in the clearance's key
            return self._registers[index]
        return self.register(index)

    def register(self, index: int) -> int:
        return self.trace.register(index, self._registers[index])

    @property
    def result(self) -> int:
        """The handle or pointer that the driver returned."""
        return self.register(lib.REG_RESULT)

    def get(self, *names: str) -> int:
        """The first of these parameters that the function has, or 0."""
        return next((self[name] for name in names if name in self), 0)

    def text(self, name: str) -> str | None:
        if not self[name]:
            return None
        self.trace.reusable = False
        return self.trace.text(self[name], LONGEST_TEXT).decode(errors="surrogateescape")

    def properties(self, name: str) -> list[tuple[int, int]]:
        """The keys and values of a list that ends with 0."""
        pairs: list[tuple[int, int]] = []
        while self[name] and len(pairs) < LONGEST_PROPERTIES:
            key = int(self.trace.load(self[name], 16 * len(pairs)))
            if not key:
                break
            pairs.append((key, self.trace.load(self[name], 16 * len(pairs) + 8)))
        return pairs

    def was_refused_with(self, *codes: str) -> bool:
        """Codes are given without CL_."""
        return self.status in [CONSTANTS[code] for code in codes]

    def find(self, handle: int) -> Object:
        return Object.find(self.world, self.trace, handle)

    def find_allocation(self, pointer: int) -> Object:
        """The SVM or USM allocation that a pointer points into."""
        return Object(self.world, self.trace, self.trace.compute(lib.OP_FIND_RANGE, pointer), pointer)

    def follow(self, ref: int) -> Object:
        return Object(self.world, self.trace, self.trace.compute(lib.OP_FOLLOW, ref))

    @lazy
    def objects(self) -> dict[str, Object]:
        """By parameter, for each one that is a handle."""
        return {
            name: Object(self.world, self.trace, self.register(lib.REG_SUBJECT), self[name], self._subject_state)
            if name == self.function.subject
            else self.find(self[name])
            for name in self.function.handles
        }

    @property
    def subject(self) -> Object | None:
        return self.objects[self.function.subject] if self.function.subject else None

    def listed(self, handles: HandleList) -> Iterator[Object]:
        address = self[handles.name]
        if address:
            for index in range(min(int(self[handles.length]), LONGEST_LIST)):
                yield self.find(self.trace.load(address, 8 * index))

    def list_named(self, name: str) -> list[Object]:
        return [each for handles in self.function.inputs if handles.name == name for each in self.listed(handles)]

    def _common_tag(self, handles: HandleList) -> Tag | None:
        """The tag of a list's objects if all are alike and referenced, which holds for a list of any length."""
        address, count = self[handles.name], self[handles.length]
        if not count or not address or count > LONGEST_LIST:
            return None
        self.trace.load(address)
        self.trace.thread.read(shown(address), 8 * shown(count))
        state = int(self.trace.compute(lib.OP_COMMON_STATE, address, count))
        return self.world.tags.values[state >> 1] if state & 1 else None

    @lazy
    def lists(self) -> dict[HandleList, list[tuple[Tag, Object | None]]]:
        """What each list of handles holds. If all are alike and referenced, one tag stands for them, with no object."""
        return {
            handles: [(tag, None)] if (tag := self._common_tag(handles)) else [(e.tag, e) for e in self.listed(handles)]
            for handles in self.function.inputs
        }

    def _may_take(self, found: Object, kind: str) -> bool:
        if self.name.startswith("clRelease"):  # a query only lends its handle
            return found.kind in (kind, PLACEHOLDER) and found.referenced
        return found.kind == kind and found.usable

    @lazy
    def bad_handles(self) -> dict[str, Object]:
        """The parameters that are not living objects of their kind."""
        return {
            name: each
            for name, each in self.objects.items()
            if not self._may_take(each, self.function.handles[name])
            and not (re.fullmatch(MAY_BE_NULL, f"{self.name} {name}") and not each.handle)
        }

    @lazy
    def context(self) -> Context | None:
        owners = (each.context for each in self.objects.values())
        try:
            return next(filter(None, owners), None) or next(
                (tag.context for listed in self.lists.values() for tag, _ in listed if tag.context), None
            )
        except UnreadableError:  # the finding about such a list asks for its devices too
            return None

    @property
    def context_devices(self) -> Sequence[Device]:
        return self.context.devices if self.context else ()

    @property
    def known_kernel(self) -> Object | None:
        """The subject, if it is a kernel. A launch's `kernel` is whatever the program has passed as one."""
        return self.subject if self.subject and self.subject.kind == "kernel" else None

    @property
    def kernel(self) -> Object | None:
        return self.known_kernel

    @property
    def devices(self) -> Sequence[Profile]:
        """The installed devices that the call may concern."""
        for each in self.objects.values():
            if each.kind in ("queue", "device"):
                return [each.tag.about.profile]
        if self.kernel:
            return [device.profile for device in self.kernel.tag.about]
        return [device.profile for device in self.context_devices]

    @lazy
    def profiles(self) -> tuple[Profile, ...]:
        """Every device whose limits apply: the call's own, then the targets."""
        return (*self.devices, *self.world.targets)

    def ask_all(self, queries: Sequence[Query]) -> list[bytes | None]:
        """The driver's answers, for this call alone; None where it refused."""
        return [each.data for each in self.trace.thread.query(queries)]

    def ask_driver(self, function: str, *arguments: int) -> bytes | None:
        """The answer to a clGet*Info query. The arguments are pinned."""
        return self.ask_all([Query(function, tuple(map(int, arguments)))])[0]

    def ask_number(self, function: str, *arguments: int, signed: bool = False) -> int:
        """Likewise, as a number; 0 if the driver has no answer."""
        return int.from_bytes(self.ask_driver(function, *arguments) or b"", "little", signed=signed)
