"""What a query asks for, and the room that it gives the answer."""

from collections.abc import Iterator

from clcheck.model.opencl import constant_name
from clcheck.model.queries import GetInfo
from clcheck.rules.api import Problem, rule


@rule("query-size", on=GetInfo, code="INVALID_VALUE")
def query_size(call: GetInfo) -> Iterator[Problem]:
    """A query for a scalar is given a variable that is too small for it. For a string or an array, it is a warning."""
    if call.scalar and call["param_value"] and call["param_value_size"] < call.scalar[2]:
        name, type_name, size = call.scalar
        yield Problem(
            f"{name} is a {type_name} of {size} bytes, and is read into {call['param_value_size']}",
            f"declare the variable as {type_name}; the call fails, and leaves it as it was",
            actual=call["param_value_size"],
            limit=size,
            variant=name,
        )


@query_size.also(on=GetInfo, refused=True)
def _refused_room(call: GetInfo) -> Iterator[Problem]:
    """A program may try a small buffer first."""
    if not call.was_refused_with("INVALID_VALUE") or not call.get("param_value") or not call.answer_size:
        return
    room, name = call["param_value_size"], constant_name(call["param_name"]) or hex(call["param_name"])
    if room < call.answer_size:
        yield Problem(
            f"{name} has {call.answer_size:,} bytes, and is read into {room:,}",
            "ask for its size first, with a NULL param_value; sizes in an array are size_t",
            actual=room,
            limit=call.answer_size,
            level="warning",
            variant=name,
        )


@rule("query-name", on=GetInfo, refused=True)
def query_name(call: GetInfo) -> Iterator[Problem]:
    """A query is given the name of a value that another function serves."""
    if call.was_refused_with("INVALID_VALUE") and call.served_by not in (None, call.name.removesuffix("KHR")):
        name = constant_name(call["param_name"])
        yield Problem(f"{call.name} does not serve {name}", f"ask {call.served_by}", "param_name", variant=str(name))
