"""Turns a trace into a clearance: the steps that the shim runs for a call."""

import struct
from collections.abc import Iterable
from typing import Any

from clcheck._shim import ffi, lib
from clcheck.model.numbers import ARITHMETIC, LARGEST, REGISTER, RESULT, Traced
from clcheck.model.trace import Trace

STEP = struct.Struct("BBBBIQQQ")
HEAD = struct.Struct("QQQHHi")
assert (STEP.size, HEAD.size) == (ffi.sizeof("struct step"), ffi.sizeof("struct clearance"))

ZERO, DISCARD, FIRST_FREE = lib.REG_ZERO, lib.REG_DISCARD, lib.REG_FIRST_FREE
END = STEP.pack(lib.OP_END, 0, 0, 0, 0, 0, 0, 0)
MOST_STEPS = 1200  # a verdict has to fit one message


class TooLongError(Exception):
    """The call has too many numbers for a clearance, so it stays a question."""


def step(op: int, to: int, a: int = ZERO, b: int = ZERO, constant: int = 0, offset: int = 0) -> bytes:
    return STEP.pack(op, to, a, b, offset, constant, 0, LARGEST)


class Assembler:
    """With `reusable`, the steps recompute the call's numbers and check their ranges; without, they only act."""

    def __init__(self, reusable: bool) -> None:
        self.reusable = reusable
        self.steps: list[bytes] = []
        self.registers: dict[int, int] = {}
        self.uses: dict[int, int] = {}
        self.free = list(range(lib.REGISTERS - 1, FIRST_FREE, -1))  # FIRST_FREE is for constants

    def _is_variable(self, number: Any) -> bool:
        if type(number) is not Traced:
            return False
        return number.value is None or (self.reusable and number.low != number.high)

    def _use(self, number: Traced) -> None:
        for operand in (number.a, number.b):
            if self._is_variable(operand):
                self.uses[id(operand)] = self.uses.get(id(operand), 0) + 1

    def needed(self, numbers: Iterable[Traced], effects: list[Traced]) -> list[Traced]:
        """The numbers that are checked, or that those and the effects are computed from; parameters come first."""
        for effect in effects:
            self._use(effect)
        kept = []
        for number in reversed(list(numbers) if self.reusable else []):
            if number.op in ARITHMETIC and not (self._is_variable(number.a) or self._is_variable(number.b)):
                number.pin()  # follows from what is checked already
                continue
            if number.is_checked or id(number) in self.uses:
                self._use(number)
                kept.append(number)
        kept.reverse()
        return sorted(kept, key=lambda number: number.op != REGISTER)

    def _operand(self, number: Any) -> tuple[int, int]:
        """As a register and a constant to add to it."""
        if not self._is_variable(number):
            return ZERO, (number.value if type(number) is Traced else number) & LARGEST
        register = self.registers[id(number)]
        self.uses[id(number)] -= 1
        if not self.uses[id(number)] and register > FIRST_FREE:
            self.free.append(register)
        return register, 0

    def emit_zeros(self, numbers: list[Traced]) -> list[Traced]:
        """Checks the parameters that must be 0 four to a step, with one of any fixed value. Returns the rest."""
        pinned = [each for each in numbers if each.op == REGISTER and each.low == each.high]
        zeros, others = [each for each in pinned if not each.value], [each for each in pinned if each.value]
        done = set()
        for first in range(0, len(zeros) - 1, 4):  # one alone is quicker as it is
            four, fifth = zeros[first : first + 4], others.pop() if others else None
            named = int.from_bytes(bytes(each.offset for each in four).ljust(4, bytes([ZERO])), "little")
            b, constant = (ZERO, 0) if fifth is None else (fifth.offset, -fifth.value & LARGEST)
            self.steps.append(STEP.pack(lib.OP_EITHER, DISCARD, ZERO, b, named, constant, 0, 0))
            done |= {*map(id, four), id(fifth)}
        return [each for each in numbers if id(each) not in done]

    def emit(self, number: Traced) -> None:
        low, span = number.low, number.high - number.low
        if number.op == RESULT or (number.op == REGISTER and number.value is not None):
            self.registers[id(number)] = number.offset
            if span < LARGEST:
                self.steps.append(STEP.pack(lib.OP_VALUE, DISCARD, ZERO, number.offset, 0, 0, low, span))
            return
        (a, first), (b, constant) = self._operand(number.a), self._operand(number.b)
        if first:
            self.steps.append(step(lib.OP_VALUE, FIRST_FREE, constant=first))
            a = FIRST_FREE
        if number.op == REGISTER:
            self.steps.append(step(lib.OP_VALUE, number.offset, b=b, constant=constant))
            return
        if self.uses.get(id(number)) and not self.free:
            raise TooLongError
        to = self.registers[id(number)] = self.free.pop() if self.uses.get(id(number)) else DISCARD
        self.steps.append(STEP.pack(number.op, to, a, b, number.offset, constant, low, span))


def assemble(trace: Trace, key: tuple[int, int], actions: int, status: int, *, reusable: bool) -> bytes:
    assembler = Assembler(reusable)
    before = trace.always + trace.before
    checks = assembler.emit_zeros(assembler.needed(trace.steps.values(), before + trace.after))
    for number in checks + before:
        assembler.emit(number)
    assembler.steps.append(END)
    after = len(assembler.steps) if trace.after else 0
    for number in trace.after:
        assembler.emit(number)
    if reusable and len(assembler.steps) > MOST_STEPS:
        raise TooLongError
    return HEAD.pack(0, *key, actions, after, status) + b"".join(assembler.steps) + (END if after else b"")
