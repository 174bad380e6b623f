"""Integer constant expressions, with C's widths and conversions. None is unknown."""

import operator
import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from pycparser import c_ast

from clcheck.signatures.syntax import Unparsable, parse_expression
from clcheck.signatures.text import literal_bytes

_LITERAL = re.compile(r"(0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9]\d{0,32})([ul]*)")


def _divide(left: int, right: int) -> int:
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_UNARY: dict[str, Callable[[int], int]] = {"+": operator.pos, "-": operator.neg, "~": operator.invert}


class Integer(NamedTuple):
    value: int
    bits: int
    unsigned: bool

    def holding(self, value: int) -> "Integer":
        """`value` converted to this one's type."""
        value &= (1 << self.bits) - 1
        if not self.unsigned and value >> (self.bits - 1):
            value -= 1 << self.bits
        return Integer(value, self.bits, self.unsigned)


class Evaluator:
    """Knows numbers and operators, which is all that `#if` needs. A subclass adds names and types."""

    def __init__(self, int_bits: int) -> None:
        self.int = Integer(0, int_bits, unsigned=False)

    def type_names(self) -> Container[str]:
        return ()

    def evaluate_with_names(self, node: Any) -> Integer | None:
        """The value of an identifier, a cast, `sizeof` or `_Alignof`."""
        return None

    def value_of_text(self, text: str) -> int | None:
        try:
            number = self._literal(text.strip()) or self.evaluate(parse_expression(text, self.type_names()))
        except Unparsable:
            return None
        return number.value if number else None

    def evaluate(self, node: Any) -> Integer | None:
        if isinstance(node, c_ast.Constant):
            return self._literal(node.value)
        if isinstance(node, c_ast.BinaryOp):
            return self._binary(node.op, self.evaluate(node.left), self.evaluate(node.right))
        if isinstance(node, c_ast.TernaryOp):
            return self._ternary(*map(self.evaluate, (node.cond, node.iftrue, node.iffalse)))
        if isinstance(node, c_ast.UnaryOp) and node.op in ("!", *_UNARY):
            operand = self.evaluate(node.expr)
            if operand is None:
                return None
            if node.op == "!":
                return self.int.holding(not operand.value)
            return self._common(operand, self.int).holding(_UNARY[node.op](operand.value))
        return self.evaluate_with_names(node)

    def _literal(self, text: str) -> Integer | None:
        if re.fullmatch(r"'\\\d+'", text):
            return self.int.holding(int.from_bytes(literal_bytes(text), "little", signed=True))
        match = _LITERAL.fullmatch(text.lower())
        if not match:
            return None
        digits, suffix = match.groups()
        value = int(digits, 8 if digits.startswith("0") and digits.isdigit() else 0)
        for bits in (64,) if "l" in suffix else (self.int.bits, 64):
            if "u" not in suffix and value < 1 << (bits - 1):
                return Integer(value, bits, unsigned=False)
            if ("u" in suffix or digits.startswith("0")) and value < 1 << bits:
                return Integer(value, bits, unsigned=True)
        return None

    def _common(self, left: Integer, right: Integer) -> Integer:
        """The type that the usual arithmetic conversions give."""
        bits = max(left.bits, right.bits, self.int.bits)
        return Integer(0, bits, any(side.unsigned and side.bits == bits for side in (left, right)))

    def _ternary(self, condition: Integer | None, yes: Integer | None, no: Integer | None) -> Integer | None:
        if condition is None:
            return yes if yes == no else None
        chosen = yes if condition.value else no
        return self._common(yes, no).holding(chosen.value) if chosen and yes and no else chosen

    def _binary(self, op: str, left: Integer | None, right: Integer | None) -> Integer | None:
        if op in ("&&", "||"):
            # One known side can settle it, whatever the other is.
            deciding = op == "||"
            if any(side and bool(side.value) == deciding for side in (left, right)):
                return self.int.holding(deciding)
            return self.int.holding(not deciding) if left and right else None
        if left is None or right is None:
            return None
        if op in ("<<", ">>"):
            result = self._common(left, self.int)
            if not 0 <= right.value < result.bits:
                return None
            return result.holding(left.value << right.value if op == "<<" else left.value >> right.value)
        result = self._common(left, right)
        first, second = result.holding(left.value).value, result.holding(right.value).value
        if op in _COMPARISONS:
            return self.int.holding(_COMPARISONS[op](first, second))
        return None if op in ("/", "%") and second == 0 else result.holding(_ARITHMETIC[op](first, second))
