"""The record of what rules and hooks read from one call, and of what they want done."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from clcheck._shim import lib
from clcheck.model.numbers import LARGEST, REGISTER, Traced, shown
from clcheck.model.opencl import NUMBERS

PAGE = 4096
NEARBY = 1 << 26


class UnreadableError(Exception):
    """The program passed a pointer to memory that it does not have."""

    def __init__(self, address: int) -> None:
        self.address = address


def digest_of_text(text: bytes) -> int:
    """What OP_TEXT gives for it."""
    digest: int = lib.digest_of(0, text, len(text) + 1)
    return digest


class Query(NamedTuple):
    function: str
    arguments: tuple[int, ...]  # up to and including the name of what is asked

    @property
    def operands(self) -> tuple[int, int, int]:
        """Of the step that asks it."""
        return *self.arguments[:2], NUMBERS[self.function] << 16 | sum(self.arguments[2:])  # type: ignore[return-value]


class Answer(NamedTuple):
    data: bytes | None  # None if the driver has refused
    digest: int


class Thread(Protocol):
    """The program's thread, while it waits for a verdict."""

    identity: int  # of the call: the same before it and after, and no other call in progress has it
    records: dict[int, bytes]  # by address: the subject's, and those that `evaluate` has found

    def read(self, address: int, size: int) -> bytes:
        """Raises UnreadableError."""

    def write(self, address: int, data: bytes) -> None: ...

    def keep(self, data: bytes) -> int:
        """The address of a copy that lasts until the call returns."""

    def evaluate(self, op: int, x: int, y: int, offset: int = 0) -> int: ...

    def query(self, queries: Sequence[Query]) -> list[Answer]: ...

    def take_notes(self, owner: int, contents: Mapping[int, bytes]) -> None:
        """Has the shim keep a block with each content, under the owner and that key."""

    def directory(self) -> str:
        """The process's working directory."""

    def last_places(self, ref: int) -> tuple[int, int]:
        """Where a forgotten object was created and released; 0 where that is no longer known."""


class Trace:
    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.steps: dict[tuple[Any, ...], Traced] = {}
        self.always: list[Traced] = []  # effects even of a blocked call
        self.before: list[Traced] = []
        self.after: list[Traced] = []  # effects of a call that succeeded
        self.reusable = True  # until something is read that the shim cannot compare
        self.filing: dict[int, int] = {}  # those of a kernel's filing words that are pinned, by offset
        self._pointers: list[int] = []
        self._pages: dict[int, bytes] = {}

    def step(self, op: int, a: Any, b: Any, offset: int, value: int | None) -> Any:
        """The number that an operation gives; without `value`, the thread computes it."""
        key = (op, -id(a) if type(a) is Traced else a, -id(b) if type(b) is Traced else b, offset)
        number = self.steps.get(key)
        if number is None:
            if value is None:
                value = self.thread.evaluate(op, shown(a), shown(b), offset)
            number = self.steps[key] = Traced(self, op, a, b, offset, value)
        return number

    def filed(self, detail: int) -> int:
        """The detail for a clearance. One that holds for few kernels is kept out of the way of the others."""
        word = self.filing[max(self.filing)] if self.filing else 0
        return int(detail ^ (word << lib.FILING_SHIFT) & LARGEST)

    def register(self, index: int, value: int) -> int:
        number: int = self.step(REGISTER, 0, 0, index, value)
        return number

    def compute(self, op: int, a: int = 0, b: int = 0, offset: int = 0) -> int:
        number: int = self.step(op, a, b, offset, None)
        return number

    def field(self, address: int, offset: int, size: int = 8) -> int:
        """A word of the shim's own memory, which is always there."""
        record = self.thread.records.get(shown(address), b"")
        data = (
            record[offset : offset + size] if offset + size <= len(record) else self.peek(shown(address) + offset, size)
        )
        value = int.from_bytes(data, "little")
        number: int = self.step(lib.OP_LOAD if size == 8 else lib.OP_LOAD32, address, 0, offset, value)
        return number

    def load(self, address: int, offset: int = 0, size: int = 8) -> int:
        """A word of the program's memory."""
        return self.field(self._followed(address), offset, size)

    def _followed(self, address: int) -> int:
        if address < PAGE:
            raise UnreadableError(shown(address))
        self._pointers.append(address)
        return address

    def confine_pointers(self) -> None:
        """A driver may refuse a faulty call before it follows a pointer, so the next one may be wild and harmless.

        One near this is taken to be sound, or a loop that keeps its sizes on the heap would never be cleared.
        """
        for address in self._pointers:
            reach = min(shown(address) // 16, NEARBY)
            _ = shown(address) - reach <= address <= shown(address) + reach

    def array(self, address: int, count: int) -> tuple[int, ...]:
        return tuple(self.load(address, 8 * index) for index in range(count))

    def ask(self, queries: Sequence[Query]) -> list[bytes | None]:
        """The driver's answers. A later call is cleared if it gets the same."""
        answers = self.thread.query(queries)
        for query, answer in zip(queries, answers, strict=True):
            self.step(lib.OP_QUERY, *query.operands, answer.digest).pin()
        return [each.data for each in answers]

    def text(self, address: int, most: int) -> bytes:
        """Up to `most` bytes of a C string. The caller decides about reuse."""
        address, text = shown(address), bytearray()
        while len(text) < most:
            part, end, _ = self.peek(address + len(text), PAGE - (address + len(text)) % PAGE).partition(b"\0")
            text += part
            if end:
                break
        return bytes(text)

    def pinned_text(self, address: int, most: int) -> bytes:
        """Likewise, for a clearance that holds for this very text."""
        text = self.text(address, most)
        self.step(lib.OP_TEXT, 0, self._followed(address), 0, digest_of_text(text)).pin()
        return text

    def peek(self, address: int, size: int) -> bytes:
        """Memory that the clearance does not compare."""
        start = address % PAGE
        if start + size > PAGE:
            return self.peek(address, PAGE - start) + self.peek(address + PAGE - start, start + size - PAGE)
        page = self._pages.get(address - start)
        if page is None:
            try:
                page = self._pages[address - start] = self.thread.read(address - start, PAGE)
            except UnreadableError:
                self.reusable = False
                raise UnreadableError(address) from None
        return page[start : start + size]

    def effect(self, when: list[Traced], op: int, a: Any, b: Any = 0, offset: int = 0) -> int:
        """Has the shim do something. Its value, if it has one, can only be passed on to later effects."""
        number: Any = Traced(self, op, a, b, offset, None)
        when.append(number)
        return number  # type: ignore[no-any-return]

    def set_register(self, when: list[Traced], index: int, value: int) -> None:
        self.effect(when, REGISTER, 0, value, index)
