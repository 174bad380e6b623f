"""What a program's source says of each of its kernels, kept in the shim under the build and the kernel's name.

The first kernel that needs the source has all of them listed. A listing holds numbers for facts, so a clearance that
has depended on one fact serves every kernel, of any program, whose listing has it too.
"""

import struct
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import NamedTuple, cast

from clcheck._shim import lib
from clcheck.model import descriptions
from clcheck.model.answers import as_text
from clcheck.model.call import Call
from clcheck.model.declarations import can_tell_of_kernels
from clcheck.model.numbers import LARGEST, shown
from clcheck.model.objects import EDITION
from clcheck.model.opencl import cl
from clcheck.model.trace import Query, digest_of_text
from clcheck.signatures import KernelSource, LocalData, SourceParameter

DESCRIPTION, LISTING = range(2)  # added to the digest of a name, for the key of a note
SIZE, STANDING, BODY, TABLE_BYTES, TABLES, PARAMETERS = range(0, 48, 8)
HEAD = struct.Struct("QQQQ")  # the words between the size and the parameters
PAIR = struct.Struct("QQ")  # for each parameter: the number of all but its name, and the digest of that
LOST_SOURCE = "the source of a program that a forked process uses, since its parent has rebuilt or dropped it"


class Standing(IntEnum):
    """Of a kernel's declaration."""

    UNREAD, UNDECLARED, DOUBTFUL, SURE = range(4)


class Body(NamedTuple):
    """What a kernel's shape takes from the source. Its tables are left out, since few kernels use the same."""

    has_tables: bool = False
    unsized_tables: tuple[str, ...] = ()
    local_data: LocalData | None = None


class Listing:
    """One at address 0 says nothing."""

    def __init__(self, call: Call, address: int) -> None:
        self.call, self.address = call, address

    def _word(self, offset: int) -> int:
        return self.call.trace.field(self.address, offset) if self.address else 0

    @property
    def standing(self) -> int:
        return self._word(STANDING)

    @property
    def body_number(self) -> int:
        return self._word(BODY)

    @property
    def body(self) -> Body:
        return cast(Body, self.call.world.facts.values[self.body_number] or Body())

    @property
    def table_words(self) -> dict[int, int]:
        """For the description."""
        return {descriptions.TABLE_BYTES: self._word(TABLE_BYTES), descriptions.TABLES: self._word(TABLES)}

    def declaration(self, index: int, count: int) -> tuple[int, int]:
        """The pair of a parameter; zeros unless the source declares as many as the driver counts."""
        if not self.address or self._word(SIZE) != PARAMETERS + PAIR.size * count:
            return 0, 0
        start = self.address + PAIR.size * index
        return self.call.trace.field(start, PARAMETERS), self.call.trace.field(start, PARAMETERS + 8)


def note_owner(call: Call) -> int:
    """0 for a program that an unknown extension has made, on which there are no notes."""
    program = call.objects["program"]
    return program.field(EDITION) if program.kind == "program" else 0


def name_query(call: Call) -> Query:
    return Query("clGetKernelInfo", (call.result, cl.KERNEL_FUNCTION_NAME))


def name_digest(call: Call) -> int:
    """Of the new kernel. The driver has accepted its name, so the pointer is sound."""
    if name := call.get("kernel_name"):
        return call.trace.compute(lib.OP_TEXT, 0, name)
    return call.trace.compute(lib.OP_QUERY, *name_query(call).operands)


def find_note(call: Call, which: int) -> int:
    return call.trace.compute(lib.OP_NOTE, note_owner(call), name_digest(call) + which)


def _packer(call: Call) -> Callable[..., bytes]:
    """Packs what each translation unit says of a kernel. Thousands have few different facts, so it remembers them."""
    number = call.world.facts.number
    needs_local_size = any(each.profile.omits_local_variables for each in call.context_devices)

    @cache
    def pack_parameter(parameter: SourceParameter) -> bytes:
        return PAIR.pack(number(parameter._replace(name="")), digest_of_text(parameter.name.encode()))

    @cache
    def pack(*sources: KernelSource) -> bytes:
        standing, pairs, local_data = Standing.UNDECLARED if sources else Standing.UNREAD, b"", None
        constants: tuple[tuple[str, int | None], ...] = ()
        for each in sources:
            if each.parameters is not None:
                standing = Standing.DOUBTFUL if each.is_doubtful else Standing.SURE
                pairs = b"".join(map(pack_parameter, each.parameters))
            constants, local_data = constants + each.constants, local_data or each.local_data
        if not constants and not local_data:
            return HEAD.pack(standing, 0, 0, 0) + pairs
        if local_data and not needs_local_size:  # it would only keep kernels from sharing clearances
            local_data = local_data._replace(size=0)
        tables = tuple((name, size) for name, size in constants if size)
        body = Body(bool(tables), tuple(name for name, size in constants if size is None), local_data)
        return HEAD.pack(standing, number(body), min(sum(size for _, size in tables), LARGEST), number(tables)) + pairs

    return pack


def list_kernels(call: Call) -> None:
    """All of the program's, if the driver names them, and at any rate the new one."""
    call.trace.reusable = False
    built, queries = call.objects["program"], [name_query(call)]
    if call.context and can_tell_of_kernels(call.context.devices):
        queries.append(Query("clGetProgramInfo", (built.handle, cl.PROGRAM_KERNEL_NAMES)))
    own, *listed = map(as_text, call.ask_all(queries))
    keys = {name: digest_of_text(name.encode()) for each in listed for name in each.split(";")}
    keys[own] = shown(name_digest(call))
    if built.traits.has_source and not built.program.readers:
        call.world.note_unchecked(LOST_SOURCE)
    said, pack = [each.about(keys) for each in built.program.read()], _packer(call)
    notes = {key + LISTING & LARGEST: pack(*sources) for key, *sources in zip(keys.values(), *said, strict=True)}
    call.trace.thread.take_notes(shown(note_owner(call)), notes)
