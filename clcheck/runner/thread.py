"""The checker's end of one question: errands for the program's waiting thread."""

import os
import select
import socket
import struct
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clcheck._shim import ffi, lib
from clcheck.model.numbers import shown
from clcheck.model.opencl import NUMBERS
from clcheck.model.trace import Answer, Query, UnreadableError
from clcheck.runner.assembly import DISCARD, END, FIRST_FREE, ZERO, step

REQUEST = struct.Struct("QQQ")
QUERY = struct.Struct("IIQQQ")
ANSWER = struct.Struct(f"qQQQ{lib.INLINE_ANSWER}s")
OBITUARY = struct.Struct("QQQ")
assert [each.size for each in (REQUEST, QUERY, ANSWER, OBITUARY)] == [
    ffi.sizeof(f"struct {name}") for name in ("request", "query", "answer", "obituary")
]

QUESTION_SIZE, RECORD_SIZE = ffi.sizeof("struct question"), ffi.sizeof("struct record")
GIVE_RECORDS = (lib.OP_FIND, lib.OP_FIND_RANGE, lib.OP_FOLLOW, lib.OP_HELD)
MAY_BLOCK = (lib.OP_SITE, lib.OP_QUERY, lib.OP_ANSWER, lib.OP_NAME)  # on Python's GIL, or on a lock of the driver's
LARGEST_PART = lib.MESSAGE_SIZE - REQUEST.size
QUERIES_AT_ONCE = LARGEST_PART // ANSWER.size
NOTES_AT_ONCE = LARGEST_PART // (2 * len(END)) - 1
PATIENCE = struct.pack("ll", 0, 250_000)  # a timeval: how long a silent thread may hold up the other questions


class GoneError(BaseException):
    """The process died with its question open. No rule or hook may take that for a fault of its own."""


class RawFrame(NamedTuple):
    is_python: bool
    path: str  # of the module, or of the Python file
    name: str
    place: int  # the address within the module, or the line
    offset: int  # from the symbol


class WaitingThread:
    """`turn` is the lock on the model. Errands that may block give it up, since they may wait for another question.

    So does any errand that stalls: its process may be stopped, or in a signal handler that has a question of its own.
    """

    def __init__(self, connection: socket.socket, pid: int, message: bytes, turn: threading.Lock) -> None:
        question = ffi.from_buffer("struct question *", message)
        self.connection, self.pid, self.question, self.turn = connection, pid, question, turn
        self.records = {question.registers[lib.REG_SUBJECT]: message[QUESTION_SIZE:]}
        self.identity: int = question.call
        self.scope = os.fsdecode(ffi.string(question.scope))
        self._stack: list[RawFrame] | None = None
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, PATIENCE)

    def send(self, verb: int, a: int = 0, b: int = 0, data: bytes = b"") -> None:
        try:
            self.connection.send(REQUEST.pack(verb, a, b) + data)
        except ConnectionError:
            raise GoneError from None

    def _receive_out_of_turn(self, size: int) -> bytes:
        self.turn.release()
        try:
            replies = select.poll()
            replies.register(self.connection, select.POLLIN)
            replies.poll()
            return self.connection.recv(size)
        finally:
            self.turn.acquire()

    def _receive(self, size: int) -> bytes:
        try:
            return self.connection.recv(size)
        except BlockingIOError:
            return self._receive_out_of_turn(size)

    def _errand(
        self, verb: int, a: int = 0, b: int = 0, data: bytes = b"", room: int = 0, *, may_block: bool = False
    ) -> tuple[int, bytes]:
        self.send(verb, a, b, data)
        try:
            reply = (self._receive_out_of_turn if may_block else self._receive)(8 + room)
        except ConnectionError:
            raise GoneError from None
        if not reply:
            raise GoneError
        return int.from_bytes(reply[:8], "little"), reply[8:]

    def give_verdict(self, once: bytes, lasting: bytes) -> None:
        """The clearance for this call, and the one for later calls if that fits too."""
        fits = len(once) + len(lasting) <= LARGEST_PART
        self.send(lib.VERB_VERDICT, len(once), data=once + lasting if fits else once)

    def share_counters(self, descriptor: int) -> None:
        socket.send_fds(self.connection, [REQUEST.pack(lib.VERB_COUNTERS, 0, 0)], [descriptor])

    def read(self, address: int, size: int) -> bytes:
        parts = []
        for start in range(0, size, LARGEST_PART):
            part = min(LARGEST_PART, size - start)
            readable, data = self._errand(lib.VERB_READ, (address + start) % 2**64, part, room=part)
            if not readable:
                raise UnreadableError(address + start)
            parts.append(data)
        return b"".join(parts)

    def write(self, address: int, data: bytes) -> None:
        for start in range(0, len(data), LARGEST_PART):
            self._errand(lib.VERB_WRITE, address + start, data=data[start : start + LARGEST_PART])

    def keep(self, data: bytes) -> int:
        address = self._errand(lib.VERB_KEEP, len(data), data=data[:LARGEST_PART])[0]
        if address:
            self.write(address + LARGEST_PART, data[LARGEST_PART:])
        return address

    def evaluate(self, op: int, x: int, y: int, offset: int = 0) -> int:
        steps = step(lib.OP_VALUE, FIRST_FREE, constant=x) + step(op, DISCARD, FIRST_FREE, ZERO, y, offset) + END
        size, may_block = RECORD_SIZE * (op in GIVE_RECORDS), op in MAY_BLOCK
        value, record = self._errand(lib.VERB_EVALUATE, size, data=steps, room=size, may_block=may_block)
        if record:
            self.records.setdefault(value, record)
        return value

    def query(self, queries: Sequence[Query]) -> list[Answer]:
        answers = []
        for first in range(0, len(queries), QUERIES_AT_ONCE):
            batch = queries[first : first + QUERIES_AT_ONCE]
            data = b"".join(
                QUERY.pack(NUMBERS[name], len(words), *map(shown, (*words, 0)[:3])) for name, words in batch
            )
            _, reply = self._errand(lib.VERB_QUERY, data=data, room=len(batch) * ANSWER.size, may_block=True)
            for status, size, digest, address, start in ANSWER.iter_unpack(reply):
                given = None if status else start[:size] if size <= len(start) else self.read(address, size)
                answers.append(Answer(given, digest))
        return answers

    def take_notes(self, owner: int, contents: Mapping[int, bytes]) -> None:
        blocks = [struct.pack("Q", 8 + len(each)) + each for each in contents.values()]
        if not (address := self.keep(b"".join(blocks))):
            raise MemoryError("the program has run out of memory")
        mine, block, steps = FIRST_FREE, FIRST_FREE + 1, []
        for key, size in zip(contents, map(len, blocks), strict=True):
            steps.append(step(lib.OP_VALUE, block, constant=address) + step(lib.OP_KEEP, 0, mine, ZERO, key, block))
            address += size
        for first in range(0, len(steps), NOTES_AT_ONCE):
            batch = [step(lib.OP_VALUE, mine, constant=owner), *steps[first : first + NOTES_AT_ONCE], END]
            self._errand(lib.VERB_EVALUATE, data=b"".join(batch))

    def directory(self) -> str:
        return os.path.realpath(f"/proc/{self.pid}/cwd")

    def last_places(self, ref: int) -> tuple[int, int]:
        index = self.evaluate(lib.OP_MIX, 0, ref) % lib.HISTORY
        found, created, released = OBITUARY.unpack(
            self.read(self.question.history + index * OBITUARY.size, OBITUARY.size)
        )
        return (created, released) if found == ref else (0, 0)

    @property
    def stack_was_taken(self) -> bool:
        return self._stack is not None

    def stack(self) -> list[RawFrame]:
        if self._stack is None:
            self._stack = self.frames_at(0)
        return self._stack

    def frames_at(self, only_address: int) -> list[RawFrame]:
        _, text = self._errand(lib.VERB_STACK, only_address, room=lib.MESSAGE_SIZE, may_block=True)
        fields = iter(text.decode(errors="surrogateescape").split("\0"))
        return [
            RawFrame(kind == "p", path, name, int(place), int(offset))
            for kind, path, name, place, offset in zip(*[fields] * 5, strict=False)
        ]
