"""Hands a kernel of a new shape those clearances of earlier kernels that did not depend on the whole of theirs.

Setting an argument mostly depends on that one parameter and on the devices, and releasing a kernel on neither.
"""

from collections.abc import Hashable, Iterator

from clcheck.model.call import Call
from clcheck.model.world import Tag
from clcheck.runner.assembly import with_state

MOST_KEPT = 16  # of one likeness


def _likeness(kernel: Tag, index: int | None) -> Hashable:
    """All of a kernel that a call sees without `Object.shape`: its devices, and the parameter that is being set."""
    devices = tuple(build.device.handle for build in kernel.about.builds)
    return kernel.context, devices, index, index is not None and kernel.about.parameters[index : index + 1]


def keep_for_other_shapes(call: Call, clearance: bytes) -> None:
    kernel = call.known_kernel
    if kernel and kernel.referenced and not call.trace.has_read_shape:
        index = call["arg_index"] if call.function.detail == "arg_index" else None
        kept = call.process.shared.setdefault(_likeness(kernel.tag, index), [])
        kept[:] = [*kept[1 - MOST_KEPT :], clearance]


def clearances_for_new_shape(call: Call) -> Iterator[bytes]:
    if call.new_kernel and (state := call.world.live_state(call.new_kernel)) not in call.process.kernel_states:
        call.process.kernel_states.add(state)
        for index in (None, *range(len(call.new_kernel.about.parameters))):
            for each in call.process.shared.get(_likeness(call.new_kernel, index), ()):
                yield with_state(each, state)
