"""The OpenCL API, as the headers described it when the shim was built."""

import json
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

from clcheck._shim import ffi, lib

_description = json.loads(ffi.string(lib.description))
CONSTANTS: dict[str, int] = _description["constants"]
HANDLE_KINDS: dict[str, str] = _description["handles"]

cl = SimpleNamespace(**CONSTANTS)
"""The constants without their prefix, such as `cl.MEM_READ_ONLY`."""

HANDLE_SIZE = 8


class HandleList(NamedTuple):
    """A parameter that points to handles, and the one that counts them."""

    name: str
    length: str
    kind: str


class Function(NamedTuple):
    number: int
    name: str
    types: dict[str, str]  # by parameter, in order
    creates: str | None  # the kind of handle that it returns
    subject: str | None  # the parameter whose state the shim sends with a question
    handles: dict[str, str]  # kinds, by parameter
    inputs: tuple[HandleList, ...]
    output: HandleList | None


NUMBERS: dict[str, int] = {row[0]: number for number, row in enumerate(_description["functions"])}


@cache
def function_numbered(number: int) -> Function:
    name, result, parameters, subject, lists_handles = _description["functions"][number]
    types: dict[str, str] = dict(parameters)
    names = list(types)
    lists, count = [], None
    for parameter, type_name in types.items():
        if type_name == "cl_uint" and parameter.startswith("num_"):
            count = parameter
        elif count and parameter != "event" and type_name.endswith(" *") and type_name[:-2] in HANDLE_KINDS:
            lists.append(HandleList(parameter, count, HANDLE_KINDS[type_name[:-2]]))
    output = lists.pop() if lists_handles else None
    return Function(
        number,
        name,
        types,
        HANDLE_KINDS.get(result),
        names[subject] if subject >= 0 else None,
        {parameter: HANDLE_KINDS[each] for parameter, each in types.items() if each in HANDLE_KINDS},
        tuple(lists),
        output,
    )


@cache
def constant_name(value: int, prefix: str = "") -> str | None:
    """The first name that the headers give a value; error codes and query names are unique enough for that."""
    return next((f"CL_{name}" for name, each in CONSTANTS.items() if each == value and name.startswith(prefix)), None)


def status_name(status: int) -> str:
    return f"{constant_name(status) or 'error'} ({status})" if status < 0 else "NULL"
