"""Recognises the usual clearance of clSetKernelArg, and gives it the flat form of native/flat.h.

Nothing is decided here: a trace that holds anything more, such as a comparison from a user's rule, keeps its steps.
"""

import struct
from typing import Any

from clcheck._shim import ffi, lib
from clcheck.model.descriptions import SLOT_BYTES, SLOT_REF
from clcheck.model.numbers import LARGEST, REGISTER, Traced, shown
from clcheck.model.objects import REF, SIZE, STATE
from clcheck.model.trace import Trace
from clcheck.runner.assembly import HEAD, Assembler

FLAT = struct.Struct("8Q")
assert FLAT.size == ffi.sizeof("struct flat")

REGISTERS = {2: "size", 3: "value", lib.REG_SLOT: "slot"}
# What each step gives, by its operation, its operand and its offset.
ROLES = {
    (lib.OP_LOAD, "value", 0): "handle",
    (lib.OP_FIND, "handle", 0): "object",
    (lib.OP_LOAD, "object", STATE): "state",
    (lib.OP_LOAD, "object", SIZE): "field",
    (lib.OP_LOAD, "object", REF): "ref",
}
COMPARED = ("size", "value", "state", "field")


def _bounds(number: Traced | None) -> tuple[int, int]:
    return (number.low, number.high - number.low) if number is not None else (0, LARGEST)


def _by_role(trace: Trace) -> dict[str, Traced] | None:
    roles: dict[int, str] = {}
    found = {}
    for number in Assembler(reusable=True).needed(trace.steps.values(), trace.after):
        if number.op == REGISTER:
            role = REGISTERS.get(number.offset)
        else:
            role = ROLES.get((number.op, roles.get(id(number.a), ""), number.offset))
        if not role or (role not in COMPARED and _bounds(number) != (0, LARGEST)):
            return None
        roles[id(number)], found[role] = role, number
    return found


def _is_constant(number: Any, value: int) -> bool:
    return shown(number) == value and (type(number) is not Traced or number.low == number.high)


def flatten(trace: Trace, key: tuple[int, int]) -> bytes | None:
    found = None if trace.always or trace.before or len(trace.after) not in (1, 2) else _by_role(trace)
    if not found or any(each.op != lib.OP_STORE or each.a is not found.get("slot") for each in trace.after):
        return None
    first, *second = trace.after
    state = found.get("state")
    if state is None:
        is_flat = "handle" not in found and _is_constant(first.b, lib.REF_NO_OBJECT)
    else:
        is_flat = state.low == state.high > 0 and first.b is found.get("ref")
    keeps_bytes = bool(second) and second[0].b is found.get("size" if state is None else "field")
    # The second word is written either way; with no store of its own, nothing reads it once the first is set.
    fits = all(each.offset == SLOT_BYTES and (keeps_bytes or _is_constant(each.b, 0)) for each in second)
    if not (is_flat and first.offset == SLOT_REF and fits):
        return None
    bounds = [word for role in ("size", "value", "field") for word in _bounds(found.get(role))]
    body = FLAT.pack(*bounds, 0 if state is None else state.value, LARGEST * keeps_bytes)
    return HEAD.pack(0, key[0] | lib.PHASE_FLAT, key[1], 0, 0, 0) + body
