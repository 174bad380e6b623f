"""The shape of a new kernel function, once its parameters are known."""

from clcheck._shim import lib
from clcheck.hooks.effects import store
from clcheck.hooks.functions.draft import NO_DECLARATION, Draft
from clcheck.hooks.functions.listings import Standing
from clcheck.model import descriptions
from clcheck.model.answers import as_number, as_numbers
from clcheck.model.kernels import Build, Shape
from clcheck.model.opencl import cl

NO_LOCAL_SIZE = (
    "the __local variables of kernel {!r}: this version of PoCL does not count them, and no source gives their size"
)


def _builds(draft: Draft) -> tuple[list[Build], tuple[int, ...] | None]:
    """The kernel on each device that it was built for, and its required size.

    The kernel object is new, so its local memory does not include arguments yet.
    """
    builds, required, answers = [], None, iter(draft.call.trace.ask(draft.build_queries))
    for device, group_size, sides in zip(draft.devices, answers, answers, strict=False):
        if group_size:
            query = draft.build_query(device, cl.KERNEL_LOCAL_MEM_SIZE)
            local_size = draft.call.trace.compute(lib.OP_ANSWER, *query.operands)
            builds.append(Build(device, as_number(group_size) or None, local_size))
            required = tuple(as_numbers(sides)) if any(as_numbers(sides)) else required
    return builds, required


def _with_local_data(draft: Draft, build: Build) -> Build:
    """The source tells how the kernel's __local variables are aligned, and their size where the driver does not."""
    traits, listing = draft.traits, draft.listing
    data = listing.body.local_data if traits.needs_locals else None
    if build.device.profile.omits_local_variables:
        is_unread = listing.standing == Standing.UNREAD if traits.needs_locals else not traits.has_source
        if draft.call.world.targets and (is_unread or (data and not data.is_whole)):
            draft.note_gap(NO_LOCAL_SIZE)
        if data and not build.local_mem_size:
            build = build._replace(local_mem_size=data.size, local_mem_omitted=data.size)
    return build._replace(local_alignment=data.alignment) if data else build


def _keeps_local_size_apart(builds: list[Build]) -> bool:
    """That costs each launch a step, so it is only for kernels that have __local variables."""
    size = builds[0].local_mem_size if builds else 0
    if not builds or size <= builds[0].device.profile.local_mem_reserved:
        return False
    return all(each.local_mem_size == size for each in builds)


def read_shape(draft: Draft) -> Shape:
    traits, body, (builds, required) = draft.traits, draft.listing.body, _builds(draft)
    if traits.may_define_constants and draft.listing.standing == Standing.UNDECLARED:
        draft.note_gap(NO_DECLARATION)
    for table in body.unsized_tables:
        draft.call.world.note_unchecked(f"the size of __constant {table!r}, which only the device's compiler knows")
    if body.has_tables:
        store(draft.call, draft.block, draft.listing.table_words)
    builds = [_with_local_data(draft, each) for each in builds]
    is_apart = _keeps_local_size_apart(builds)
    if is_apart:
        store(draft.call, draft.block, {descriptions.LOCAL_MEM_SIZE: builds[0].local_mem_size})
    return Shape(
        tuple(each._replace(local_mem_size=0 if is_apart else int(each.local_mem_size)) for each in builds),
        required,
        traits.non_uniform,
        traits.non_uniform_anywhere,
        body.has_tables,
        bool(draft.word(descriptions.CONSTANT_COUNT)),
        bool(draft.word(descriptions.LOCAL_PADDING)),
        is_apart,
    )
