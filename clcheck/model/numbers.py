"""Numbers that remember what was asked of them.

Rules and hooks are ordinary Python, run on one call. The call's numbers are `Traced`: arithmetic on them is
recorded, a comparison narrows the range in which its answer stays the same, and any other use pins the number to
its value. Whatever the rules concluded then holds for every call whose numbers lie in the same ranges.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from clcheck._shim import lib

if TYPE_CHECKING:
    from clcheck.model.trace import Trace

LARGEST = 2**64 - 1
REGISTER = -1  # in place of an operation: the number is in register `offset` when the call starts
RESULT = -2  # likewise, once the driver has returned

ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    lib.OP_ADD: operator.add,
    lib.OP_SUBTRACT: operator.sub,
    lib.OP_MULTIPLY: operator.mul,
    lib.OP_DIVIDE: operator.floordiv,
    lib.OP_MODULO: operator.mod,
    lib.OP_AND: operator.and_,
    lib.OP_AT_MOST: operator.le,
    lib.OP_EQUAL: operator.eq,
}
_NEUTRAL = {lib.OP_ADD: 0, lib.OP_SUBTRACT: 0, lib.OP_MULTIPLY: 1, lib.OP_DIVIDE: 1}


def shown(number: int) -> int:
    """The plain value, for a message only: nothing may be decided by it."""
    return number.value if isinstance(number, Traced) else number


def _pinning(function: Callable[..., Any], *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: "Traced", *others: Any) -> Any:
        plain = [each.pin() if isinstance(each, Traced) else each for each in (self, *others)]
        return function(*(reversed(plain) if reflected else plain))

    return method


def _recording(op: int, *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: "Traced", other: Any) -> Any:
        return _combine(self.trace, op, other, self) if reflected else _combine(self.trace, op, self, other)

    return method


def _combine(trace: "Trace", op: int, left: Any, right: Any) -> Any:
    x, y = shown(left), shown(right)
    if type(x) is type(y) is int and 0 <= x <= LARGEST and 0 <= y <= LARGEST:
        if right is y and _NEUTRAL.get(op) == y:
            return left
        if y or op not in (lib.OP_DIVIDE, lib.OP_MODULO):
            value = int(ARITHMETIC[op](x, y))
            if 0 <= value <= LARGEST:
                return trace.step(op, left, right, 0, value)
    # The shim has only 64 bits, so this answer holds for these very numbers.
    return ARITHMETIC[op](*(each.pin() if isinstance(each, Traced) else each for each in (left, right)))


class Traced:
    """An unsigned number of the call. It stands in for an int, and is annotated as one wherever rules see it."""

    __slots__ = ("a", "b", "high", "low", "offset", "op", "trace", "value", "was_compared")

    def __init__(self, trace: "Trace", op: int, a: Any, b: Any, offset: int, value: Any) -> None:
        self.trace, self.op, self.a, self.b, self.offset = trace, op, a, b, offset
        self.value: int = value  # None if it is known only once effects have run
        self.low, self.high = 0, LARGEST
        self.was_compared = False

    @property
    def is_checked(self) -> bool:
        """A comparison that every 64-bit number passes still relies on the arithmetic staying within 64 bits."""
        return self.low > 0 or self.high < LARGEST or (self.was_compared and self.op in ARITHMETIC)

    def pin(self) -> int:
        self.low = self.high = self.value
        return self.value

    def __le__(self, other: Any) -> bool:
        if isinstance(other, Traced):
            return bool(_combine(self.trace, lib.OP_AT_MOST, self, other))
        if not isinstance(other, int):
            return bool(self.pin() <= other)
        self.was_compared = True
        if self.value <= other:
            self.high = min(self.high, other)
            return True
        self.low = max(self.low, other + 1)
        return False

    def __ge__(self, other: Any) -> bool:
        if isinstance(other, Traced):
            return other <= self
        return not self <= other - 1 if isinstance(other, int) else bool(self.pin() >= other)

    def __lt__(self, other: Any) -> bool:
        return not self >= other

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Traced):
            return self is other or bool(_combine(self.trace, lib.OP_EQUAL, self, other))
        if other is None:
            return False
        return self <= other and self >= other if isinstance(other, int) else self.pin() == other

    def __bool__(self) -> bool:
        return self > 0

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def __repr__(self) -> str:
        return repr(self.pin())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.pin(), name)

    __add__ = __radd__ = _recording(lib.OP_ADD)
    __mul__ = __rmul__ = _recording(lib.OP_MULTIPLY)
    __and__ = __rand__ = _recording(lib.OP_AND)
    __sub__, __rsub__ = _recording(lib.OP_SUBTRACT), _recording(lib.OP_SUBTRACT, reflected=True)
    __floordiv__, __rfloordiv__ = _recording(lib.OP_DIVIDE), _recording(lib.OP_DIVIDE, reflected=True)
    __mod__, __rmod__ = _recording(lib.OP_MODULO), _recording(lib.OP_MODULO, reflected=True)
    __index__ = __int__ = pin
    __hash__ = _pinning(hash)


for _name in ("truediv", "pow", "lshift", "rshift", "or", "xor", "divmod"):
    _function = getattr(operator, f"__{_name}__", divmod)
    setattr(Traced, f"__{_name}__", _pinning(_function))
    setattr(Traced, f"__r{_name}__", _pinning(_function, reflected=True))
for _name in ("neg", "pos", "abs", "invert", "float", "round", "trunc", "floor", "ceil"):
    setattr(Traced, f"__{_name}__", _pinning(getattr(int, f"__{_name}__")))
