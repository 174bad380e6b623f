"""Counts launches, and keeps each kernel's peak use of what devices limit."""

from clcheck._shim import lib
from clcheck.hooks.effects import before
from clcheck.model.descriptions import COUNTERS
from clcheck.model.launch import Launch
from clcheck.model.numbers import Traced
from clcheck.model.world import FIRST_DEVICE, KernelCounter


@before(Launch.functions)
def name_unknown_group_limit(call: Launch) -> None:
    """AMD's limit for a kernel with reqd_work_group_size is absent from many descriptions of its devices."""
    if call.bad_handles or not call.shape.required_size:
        return
    for each in call.profiles:
        if not each.group_limit(True) and call.group_size > (each.max_work_group_size or 2**64):
            call.world.note_unchecked(
                f"groups over {each.max_work_group_size:,} on {each.name}, which does not give the limit for "
                f"kernels with reqd_work_group_size, such as {call.kernel.name!r}"
            )


@before(Launch.functions)
def count_launch(call: Launch) -> None:
    trace = call.trace
    if call.bad_handles:
        trace.effect(trace.always, lib.OP_COUNT, 0, call.world.nameless_launches)
        return
    counters = call.kernel.described(COUNTERS)
    if (mark := call.world.mark_of(call.device.profile)) == FIRST_DEVICE:  # most runs have one, and save a step
        trace.effect(trace.always, lib.OP_COUNT, 0, counters, KernelCounter.ON_FIRST_DEVICE)
    else:
        trace.effect(trace.always, lib.OP_COUNT, 0, counters, KernelCounter.ON_OTHERS)
        trace.effect(trace.always, lib.OP_MARK, counters, mark, KernelCounter.MARKS)
    uses = {
        KernelCounter.CONSTANT_BYTES: call.constant_bytes,
        KernelCounter.WORK_GROUP_SIZE: call.group_size,
        KernelCounter.LOCAL_BYTES: call.local_bytes,
    }
    for index, use in uses.items():
        if isinstance(use, Traced) or use:
            trace.effect(
                trace.always, lib.OP_PEAK, use if isinstance(use, Traced) else min(use, 2**64 - 1), counters, index
            )
