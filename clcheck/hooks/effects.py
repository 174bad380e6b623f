"""How a hook is declared, and what it can have the shim do."""

from collections.abc import Callable
from typing import Any, NamedTuple

from clcheck._shim import lib
from clcheck.model.call import Call
from clcheck.model.numbers import RESULT, Traced
from clcheck.model.objects import PLACEHOLDER, Object
from clcheck.model.world import Tag

NEVER_LEAKED = ("platform", "device", "mapping", PLACEHOLDER)


class Hook(NamedTuple):
    functions: str
    phase: int
    run: Callable[[Any], None]


def at_phase(functions: str, phase: int) -> Callable[[Callable[[Any], None]], Hook]:
    return lambda run: Hook(functions, phase, run)


def before(functions: str) -> Callable[[Callable[[Any], None]], Hook]:
    return at_phase(functions, lib.PHASE_BEFORE)


def after(functions: str) -> Callable[[Callable[[Any], None]], Hook]:
    """Runs once the driver has returned, if it refused the call or a hook asked to `follow_up`."""
    return at_phase(functions, lib.PHASE_OUTCOME)


def follow_up(call: Call) -> None:
    call.actions |= lib.DO_FOLLOW_UP


def go_on(call: Call, phase: int, detail: int = 0) -> None:
    """Leaves the rest of an outcome to another clearance, or to the hooks of that phase."""
    call.actions |= lib.DO_GO_ON
    call.trace.set_register(call.trace.before, lib.REG_PHASE, phase)
    call.trace.set_register(call.trace.before, lib.REG_DETAIL, detail)


def succeeded(call: Call) -> list[Traced]:
    """Where effects go that need the call to have succeeded. After the call, the hook sees to that."""
    return call.trace.after if call.status is None else call.trace.before


def on_success(call: Call, op: int, a: int = 0, b: int = 0, offset: int = 0) -> int:
    return call.trace.effect(succeeded(call), op, a, b, offset)


def result(call: Call) -> int:
    return on_success(call, RESULT, offset=lib.REG_RESULT) if call.status is None else call.result


def create(call: Call, handle: int, tag: Tag, parent: Object | None, fields: dict[int, int] | None = None) -> int:
    """Returns the new record."""
    record = on_success(call, lib.OP_CREATE, handle, call.world.tags.number(tag) << 1 | 1)
    if parent:
        on_success(call, lib.OP_ADOPT, record, parent.record)
    store(call, record, fields or {})
    if call.world.tally and (tag.kind not in NEVER_LEAKED or parent):
        on_success(call, lib.OP_TALLY, record, call.world.tally(call, tag.kind))
    return record


def store(call: Call, address: int, words: dict[int, int]) -> None:
    for offset, value in words.items():
        on_success(call, lib.OP_STORE, address, value, offset)


def store_extra(call: Call, record: int, words: list[int]) -> None:
    extra = on_success(call, lib.OP_RESERVE, record, len(words))
    store(call, extra, {8 * index: word for index, word in enumerate(words) if isinstance(word, Traced) or word})


def release(call: Call, released: Object) -> None:
    """Before the driver gets the call: once it has, another thread may be given the same address."""
    call.trace.effect(call.trace.before, lib.OP_RELEASE, released.record)


def listed_results(call: Call) -> list[int]:
    """The handles that a call has written to its list."""
    output = call.function.output
    assert output
    if call.status or not call[output.name]:
        return []
    return list(call.trace.array(call[output.name], min(int(call[output.length]), int(result(call)))))
