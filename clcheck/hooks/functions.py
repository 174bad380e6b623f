"""Describes a kernel function, from the driver's answers first and from its listing where those stop.

That takes a clearance for each parameter and one for the rest, so a new function is a question only for what is new
about it. The description grows in a block, and ends as a note from which later kernel objects copy theirs.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import cast

from clcheck._shim import lib
from clcheck.errors import ClcheckError
from clcheck.hooks import listings
from clcheck.hooks.effects import after, at_phase, go_on, on_success, store
from clcheck.hooks.kernels import CREATING, track_kernel
from clcheck.hooks.listings import Body, Listing, Standing, find_note, list_kernels
from clcheck.model import descriptions
from clcheck.model.answers import as_number, as_numbers, as_text
from clcheck.model.call import Call
from clcheck.model.declarations import (
    TYPE_QUERIES,
    argument_query,
    as_parameter,
    can_tell_of_kernels,
    from_driver,
    merge,
    needs_source,
)
from clcheck.model.kernels import Build, Device, Shape, Traits
from clcheck.model.opencl import cl
from clcheck.model.trace import Query
from clcheck.model.world import HAS_REQUIRED_SIZE, KernelCounter, Tag
from clcheck.signatures import SourceParameter

TURN, PARAMETER, SHAPE = range(lib.PHASE_FIRST_FREE, lib.PHASE_FIRST_FREE + 3)
LISTING, BLOCK, COUNT, INDEX = range(lib.REG_CARRIED, lib.REG_ZERO)
BUILD_QUERIES = (cl.KERNEL_WORK_GROUP_SIZE, cl.KERNEL_LOCAL_MEM_SIZE, cl.KERNEL_COMPILE_WORK_GROUP_SIZE)
REMEDIES = {
    "binary": "delete the cached binary, so that it is built from source under clcheck",
    "built-in program": "only its driver can tell",
    "IL": "run the kernel from OpenCL C source, or keep the argument metadata in the IL",
}
NO_DECLARATION = "struct sizes and program-scope __constant data of kernel {!r}: its declaration cannot be read"
NO_LOCAL_SIZE = (
    "the __local variables of kernel {!r}: this version of PoCL does not count them, and no source gives their size"
)


def _devices(call: Call) -> Sequence[Device]:
    return call.context.devices if call.context else ()


def _listing(call: Call) -> Listing:
    return Listing(call, call.register(LISTING))


def _traits(call: Call) -> Traits:
    return call.objects["program"].traits


def _type_queries(call: Call) -> list[Query]:
    names = TYPE_QUERIES if can_tell_of_kernels(_devices(call)) else ()
    return [argument_query(call.result, call.register(INDEX), each) for each in names]


def _build_queries(call: Call) -> list[Query]:
    return [
        Query("clGetKernelWorkGroupInfo", (call.result, device.handle, name))
        for device in _devices(call)
        for name in BUILD_QUERIES
    ]


def _note_gap(call: Call, sentence: str) -> None:
    """The summary puts each such kernel's name into the sentence."""
    counters = on_success(call, lib.OP_LOAD, call.register(BLOCK), offset=descriptions.COUNTERS)
    on_success(call, lib.OP_MARK, counters, call.world.mark_of_gap(sentence), KernelCounter.GAPS)


def _list_and_start_over(call: Call) -> None:
    list_kernels(call)
    go_on(call, lib.PHASE_OUTCOME)


def _start_description(call: Call, listing: int) -> None:
    trace = call.trace
    if not (counters := trace.compute(lib.OP_NAME, *listings.name_query(call).operands)):
        raise ClcheckError(f"the run has more than {lib.MOST_NAMES:,} names of kernels, or 16 MiB of them")
    count = on_success(call, lib.OP_ANSWER, *Query("clGetKernelInfo", (call.result, cl.KERNEL_NUM_ARGS)).operands)
    slots = on_success(call, lib.OP_MULTIPLY, count, descriptions.SLOT_SIZE)
    block = on_success(call, lib.OP_BLOCK, 0, on_success(call, lib.OP_ADD, slots, descriptions.SLOTS))
    store(call, block, {descriptions.COUNTERS: counters})
    for register, value in {LISTING: listing, BLOCK: block, COUNT: count, INDEX: 0}.items():
        trace.set_register(trace.before, register, value)
    go_on(call, TURN)


@after(CREATING)
def meet_function(call: Call) -> None:
    if call.status:
        return
    if known := find_note(call, listings.DESCRIPTION):
        tag = call.world.tags.values[call.trace.field(known, descriptions.TAG)]
        track_kernel(call, tag, known, call.objects["program"])
    elif (listing := find_note(call, listings.LISTING)) or not _traits(call).source_always_matters:
        _start_description(call, listing)
    else:
        _list_and_start_over(call)


@at_phase(CREATING, TURN)
def turn_to_next(call: Call) -> None:
    """The detail only spreads the clearances; each checks for itself what it has depended on."""
    listing, index, count = _listing(call), call.register(INDEX), call.register(COUNT)
    if index < count:
        phase, fact, queries = PARAMETER, listing.declaration(index, count)[0], _type_queries(call)[:1]
    else:
        phase, fact, queries = SHAPE, listing.body_number, _build_queries(call)
    digests = (on_success(call, lib.OP_QUERY, *each.operands) for each in queries)
    go_on(call, phase, reduce(lambda hashed, digest: on_success(call, lib.OP_MIX, hashed, digest), digests, fact))


def _lack_of_information(traits: Traits) -> str:
    if traits.has_source or traits.origin == "source":
        return "neither the driver nor its source gives argument information; simplify its declaration"
    origin = "binary" if traits.origin == "link" else traits.origin
    return f"its {origin} has no argument information; {REMEDIES[origin]}"


def _names_agree(call: Call, digest_in_source: int) -> bool:
    query = argument_query(call.result, call.register(INDEX), cl.KERNEL_ARG_NAME)
    is_same = call.trace.compute(lib.OP_QUERY, *query.operands) == digest_in_source
    return is_same or not as_text(*call.trace.ask([query]))


def _with_source(call: Call, driver: SourceParameter | None) -> SourceParameter | None:
    listing = _listing(call)
    number, name = listing.declaration(call.register(INDEX), call.register(COUNT))
    source = cast("SourceParameter | None", call.world.facts.values[number])
    if driver:
        if driver.address == "constant" and listing.standing == Standing.UNDECLARED:
            _note_gap(call, NO_DECLARATION)
        return merge(driver, source) if source and _names_agree(call, name) else driver
    if source and listing.standing == Standing.SURE:
        return source
    _note_gap(call, f"the arguments of kernel {{!r}}: {_lack_of_information(_traits(call))}")
    return None


@at_phase(CREATING, PARAMETER)
def describe_parameter(call: Call) -> None:
    declared, devices = None, _devices(call)
    if queries := _type_queries(call):
        declared = from_driver(call.trace.ask(queries), devices[0].compiler.address_bits if devices else 64)
    if needs_source(declared):
        if not call.register(LISTING) and _traits(call).has_source:
            _list_and_start_over(call)
            return
        declared = _with_source(call, declared)
    parameter, block, index = as_parameter(declared), call.register(BLOCK), call.register(INDEX)
    kind = descriptions.kind_of(call.world, parameter)
    store(call, block + index * descriptions.SLOT_SIZE, {descriptions.SLOTS + descriptions.SLOT_KIND: kind})
    earlier = on_success(call, lib.OP_LOAD, block, offset=descriptions.PARAMETERS)
    store(call, block, {descriptions.PARAMETERS: on_success(call, lib.OP_MIX, earlier, kind)})
    for offset, share in descriptions.shares_of(parameter).items():
        on_success(call, lib.OP_INCREASE, block, share, offset)
    call.trace.set_register(call.trace.before, INDEX, index + 1)
    go_on(call, TURN)


def _builds(
    devices: Sequence[Device], answers: Iterator[bytes | None]
) -> tuple[tuple[Build, ...], tuple[int, ...] | None]:
    """The kernel on each device that it was built for, and its required size."""
    builds, required = [], None
    for device, group_size, local_size, sides in zip(devices, answers, answers, answers, strict=False):
        if group_size:
            builds.append(Build(device, as_number(group_size) or None, as_number(local_size) or 0))
            required = tuple(as_numbers(sides)) if any(as_numbers(sides)) else required
    return tuple(builds), required


def _with_local_data(call: Call, build: Build, traits: Traits, body: Body) -> Build:
    """The source tells how the kernel's __local variables are aligned, and their size where the driver does not."""
    data = body.local_data if traits.needs_locals else None
    if build.device.profile.omits_local_variables:
        is_unread = not (_listing(call).standing != Standing.UNREAD if traits.needs_locals else traits.has_source)
        if call.world.targets and (is_unread or (data and not data.is_whole)):
            _note_gap(call, NO_LOCAL_SIZE)
        if data and not build.local_mem_size:
            build = build._replace(local_mem_size=data.size, local_mem_omitted=data.size)
    return build._replace(local_alignment=data.alignment) if data else build


def _shape(call: Call) -> Shape:
    """The kernel object is new, so its local memory does not include arguments yet."""
    traits, body, block = _traits(call), _listing(call).body, call.register(BLOCK)
    builds, required = _builds(_devices(call), iter(call.trace.ask(_build_queries(call))))
    if traits.may_define_constants and _listing(call).standing == Standing.UNDECLARED:
        _note_gap(call, NO_DECLARATION)
    for table in (table for table, size in body.constants if size is None):
        call.world.note_unchecked(f"the size of __constant {table!r}, which only the device's compiler knows")
    return Shape(
        tuple(_with_local_data(call, each, traits, body) for each in builds),
        required,
        traits.non_uniform,
        traits.non_uniform_anywhere,
        tuple((table, size) for table, size in body.constants if size),
        bool(call.trace.field(block, descriptions.CONSTANT_COUNT)),
        bool(call.trace.field(block, descriptions.LOCAL_PADDING)),
    )


@at_phase(CREATING, SHAPE)
def finish_description(call: Call) -> None:
    world, program, block, shape = call.world, call.objects["program"], call.register(BLOCK), _shape(call)
    tag = Tag("kernel", call.context, tuple(each.device for each in shape.builds))
    owner, counters = listings.note_owner(call), call.trace.field(block, descriptions.COUNTERS)
    words = {
        descriptions.SHAPE: world.shapes.number(shape),
        descriptions.PROGRAM: program.ref if owner else lib.REF_UNKNOWN,
        descriptions.TAG: world.tags.number(tag),
    }
    store(call, block, words)
    constant_count = call.trace.field(block, descriptions.CONSTANT_COUNT)
    on_success(call, lib.OP_PEAK, constant_count, counters, KernelCounter.CONSTANT_ARGS)
    if shape.required_size:
        on_success(call, lib.OP_MARK, counters, HAS_REQUIRED_SIZE, KernelCounter.MARKS)
    if owner:
        on_success(call, lib.OP_KEEP, owner, listings.name_digest(call) + listings.DESCRIPTION, BLOCK)
    track_kernel(call, tag, block, program)
