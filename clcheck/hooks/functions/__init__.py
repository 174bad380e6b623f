"""Describes a kernel function, from the driver's answers first and from its listing where those stop.

That takes a clearance for each parameter and one for the shape, so a new function is a question only for what is new
about it. The description ends as a note, from which the function's later kernel objects copy theirs.
"""

from functools import reduce

from clcheck._shim import ffi, lib
from clcheck.errors import ClcheckError
from clcheck.hooks.effects import after, at_phase, go_on, on_success, store
from clcheck.hooks.functions import listings
from clcheck.hooks.functions.draft import BLOCK, COUNT, INDEX, LISTING, Draft
from clcheck.hooks.functions.parameters import SourceNeededError, read_parameter
from clcheck.hooks.functions.shapes import read_shape
from clcheck.hooks.kernels import CREATING, track_kernel
from clcheck.model import descriptions
from clcheck.model.call import Call
from clcheck.model.opencl import cl
from clcheck.model.trace import Query
from clcheck.model.world import HAS_REQUIRED_SIZE, KernelCounter, Tag

TURN, PARAMETER, SHAPE = range(lib.PHASE_FIRST_FREE, lib.PHASE_FIRST_FREE + 3)


def _list_and_start_over(call: Call) -> None:
    listings.list_kernels(call)
    go_on(call, lib.PHASE_OUTCOME)


def _start_draft(call: Call, listing: int) -> None:
    trace = call.trace
    if not (counters := trace.compute(lib.OP_NAME, *listings.name_query(call).operands)):
        room = ffi.sizeof(dict(ffi.typeof("struct names").fields)["text"].type)
        raise ClcheckError(f"the run has more than {lib.MOST_NAMES:,} names of kernels, or {room >> 20} MiB of them")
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
    program = call.objects["program"]
    if known := listings.find_note(call, listings.DESCRIPTION):
        track_kernel(call, call.world.tags.values[call.trace.field(known, descriptions.TAG)], known, program)
    elif (listing := listings.find_note(call, listings.LISTING)) or not program.traits.source_always_matters:
        _start_draft(call, listing)
    else:
        _list_and_start_over(call)


@at_phase(CREATING, TURN)
def turn_to_next(call: Call) -> None:
    """The detail only spreads the clearances; each checks for itself what it has depended on."""
    draft = Draft(call)
    if draft.index < draft.count:
        phase, fact, queries = PARAMETER, draft.declaration[0], draft.type_queries[:1]
    else:
        phase, fact, queries = SHAPE, draft.listing.body_number, draft.build_queries
    digests = (on_success(call, lib.OP_QUERY, *each.operands) for each in queries)
    go_on(call, phase, reduce(lambda hashed, digest: on_success(call, lib.OP_MIX, hashed, digest), digests, fact))


@at_phase(CREATING, PARAMETER)
def add_parameter(call: Call) -> None:
    draft = Draft(call)
    try:
        parameter = read_parameter(draft)
    except SourceNeededError:
        _list_and_start_over(call)
        return
    block, kind = draft.block, descriptions.kind_of(call.world, parameter)
    store(call, block + draft.index * descriptions.SLOT_SIZE, {descriptions.SLOTS + descriptions.SLOT_KIND: kind})
    earlier = on_success(call, lib.OP_LOAD, block, offset=descriptions.PARAMETERS)
    store(call, block, {descriptions.PARAMETERS: on_success(call, lib.OP_MIX, earlier, kind)})
    for offset, share in descriptions.shares_of(parameter).items():
        on_success(call, lib.OP_INCREASE, block, share, offset)
    call.trace.set_register(call.trace.before, INDEX, draft.index + 1)
    go_on(call, TURN)


@at_phase(CREATING, SHAPE)
def finish_description(call: Call) -> None:
    draft, world, program = Draft(call), call.world, call.objects["program"]
    shape, owner, counters = read_shape(draft), listings.note_owner(call), draft.word(descriptions.COUNTERS)
    tag = Tag("kernel", call.context, tuple(each.device for each in shape.builds))
    words = {
        descriptions.SHAPE: world.shapes.number(shape),
        descriptions.PROGRAM: program.ref if owner else lib.REF_UNKNOWN,
        descriptions.TAG: world.tags.number(tag),
    }
    store(call, draft.block, words)
    on_success(call, lib.OP_PEAK, draft.word(descriptions.CONSTANT_COUNT), counters, KernelCounter.CONSTANT_ARGS)
    if shape.required_size:
        on_success(call, lib.OP_MARK, counters, HAS_REQUIRED_SIZE, KernelCounter.MARKS)
    if owner:
        on_success(call, lib.OP_KEEP, owner, listings.name_digest(call) + listings.DESCRIPTION, BLOCK)
    track_kernel(call, tag, draft.block, program)
