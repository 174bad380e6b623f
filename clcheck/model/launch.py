"""Calls that launch a kernel, or record a launch in a command buffer."""

import math
from collections.abc import Callable, Sequence
from typing import cast

from clcheck._shim import lib
from clcheck.model import descriptions
from clcheck.model.arguments import Argument
from clcheck.model.call import Call
from clcheck.model.kernels import Build, Device, Shape, Tables, aligned
from clcheck.model.lazy import lazy
from clcheck.model.numbers import LARGEST, shown
from clcheck.model.objects import MAPS, Object
from clcheck.model.opencl import cl
from clcheck.model.profile import Profile

AXES = "xyz"


class Launch(Call):
    """clEnqueueNDRangeKernel, clEnqueueTask and clCommandNDRangeKernelKHR."""

    functions = "clEnqueueNDRangeKernel|clEnqueueTask|clCommandNDRangeKernelKHR"

    @property
    def kernel(self) -> Object:
        return self.objects["kernel"]

    @property
    def shape(self) -> Shape:
        """The kernel's. It is in the clearance's key, so it takes no step."""
        return self.world.shapes.values[self.detail]

    @lazy
    def device(self) -> Device:
        queue = self.objects["command_queue"]
        device: Device = (queue if queue.kind == "queue" else self.objects["command_buffer"]).tag.about
        return device

    @property
    def devices(self) -> Sequence[Profile]:
        return [] if set(self.bad_handles) - {"kernel"} else [self.device.profile]

    @lazy
    def build(self) -> Build | None:
        builds = self.kernel.builds_in(self.shape)
        own = (each for each in builds if each.device == self.device)
        return next(own, None) or next((each for each in builds if each.device.root == self.device.root), None)

    @lazy
    def dimensions(self) -> int:
        return int(self["work_dim"]) if "work_dim" in self else 1

    @property
    def most_dimensions(self) -> int:
        return len(self.device.profile.max_work_item_sizes or AXES)

    def _sizes(self, name: str, in_task: tuple[int, ...] | None) -> tuple[int, ...] | None:
        if name not in self:
            return in_task
        readable = 1 <= self.dimensions <= self.most_dimensions and self["global_work_size"] and self[name]
        return self.trace.array(self[name], self.dimensions) if readable else None

    @lazy
    def global_size(self) -> tuple[int, ...] | None:
        return self._sizes("global_work_size", (1,))

    @lazy
    def local_size(self) -> tuple[int, ...] | None:
        """As passed: None leaves the choice to the driver."""
        return self._sizes("local_work_size", (1,))

    @lazy
    def offset(self) -> tuple[int, ...] | None:
        return self._sizes("global_work_offset", None)

    @lazy
    def group(self) -> tuple[int, ...]:
        """The work-group's sides where they are known: as passed, or else as the kernel requires."""
        required = self.shape.required_size
        return self.local_size or (required if required and self.global_size else ())

    @property
    def group_size(self) -> int:
        return math.prod(self.group) if self.group else 0

    @lazy
    def arguments(self) -> list[Argument]:
        """A clearance that has read this serves one parameter list. The sums and `unready_arguments` serve all."""
        return [Argument(self, self.kernel, *each) for each in enumerate(self.kernel.parameters)]

    @property
    def unready_arguments(self) -> list[Argument]:
        """Empty if each argument is set, any object in it is alive, and no writable one is mapped. Otherwise all."""
        trouble = self.trace.compute(lib.OP_GATHER, self.kernel.description, descriptions.IS_WRITABLE, MAPS)
        return self.arguments if trouble else []

    @lazy
    def constant_arguments(self) -> list[Argument]:
        return [each for each in self.arguments if each.parameter.constant] if self.shape.has_constant_arguments else []

    @lazy
    def local_arguments(self) -> list[Argument]:
        if not self.shape.may_have_local_arguments:
            return []
        return [each for each in self.arguments if each.parameter.may_be_local]

    @property
    def parameter_bytes(self) -> int:
        return self.kernel.described(descriptions.PARAMETER_BYTES)

    @property
    def constant_count(self) -> int:
        return self.kernel.described(descriptions.CONSTANT_COUNT) if self.shape.has_constant_arguments else 0

    @property
    def local_padding(self) -> int:
        """No less than the alignments of the __local arguments together."""
        return self.kernel.described(descriptions.LOCAL_PADDING) if self.shape.may_have_local_arguments else 0

    def _bytes_in(self, mark: int, arguments: Callable[[], list[Argument]]) -> int:
        total = self.trace.compute(lib.OP_TOTAL, self.kernel.description, mark)
        return total if total < LARGEST else sum(each.size for each in arguments())

    @property
    def tables(self) -> Tables:
        """A clearance that has read this serves only the kernels that use the same."""
        number = self.kernel.described(descriptions.TABLES) if self.shape.has_tables else 0
        return cast(Tables, self.world.facts.values[number] or ())

    @property
    def constant_bytes(self) -> int:
        tables = self.kernel.described(descriptions.TABLE_BYTES) if self.shape.has_tables else 0
        if not self.shape.has_constant_arguments:
            return tables
        return self._bytes_in(descriptions.IS_CONSTANT, lambda: self.constant_arguments) + tables

    @property
    def local_bytes(self) -> int:
        own = self.build.local_mem_size if self.build else 0
        if not self.shape.may_have_local_arguments:
            return own
        return self._bytes_in(descriptions.MAY_BE_LOCAL, lambda: self.local_arguments) + own

    def local_bytes_on(self, profile: Profile) -> int:
        """With what that device's driver keeps for itself and pads the arguments with, where that is known."""
        own, kept = self.build.variable_bytes if self.build else 0, profile.local_mem_reserved
        arguments = [each for each in self.local_arguments if each.parameter.kind == "local" or each.size]
        if not kept or not arguments:
            return sum((each.size for each in arguments), own)
        # The reserved bytes come before the variables; in a kernel that has none, before each argument.
        use = self.build.local_mem_size_on(profile) if self.build and own else 0
        for each in arguments:
            use = aligned(use + (0 if own else kept), each.parameter.alignment or 1) + each.size
        return use

    def kernel_local_memory(self) -> int:
        """The driver's own figure, with the arguments as they are now."""
        question = (shown(self["kernel"]), self.device.handle, cl.KERNEL_LOCAL_MEM_SIZE)
        return self.ask_number("clGetKernelWorkGroupInfo", *question)
