"""Calls that launch a kernel, or record a launch in a command buffer."""

import math
from collections.abc import Sequence

from clcheck.model.arguments import Argument
from clcheck.model.call import Call
from clcheck.model.kernels import Build, Device, aligned
from clcheck.model.lazy import lazy
from clcheck.model.numbers import shown
from clcheck.model.objects import Object
from clcheck.model.opencl import cl
from clcheck.model.profile import Profile

AXES = "xyz"


class Launch(Call):
    """clEnqueueNDRangeKernel, clEnqueueTask and clCommandNDRangeKernelKHR."""

    functions = "clEnqueueNDRangeKernel|clEnqueueTask|clCommandNDRangeKernelKHR"

    @property
    def kernel(self) -> Object:
        return self.objects["kernel"]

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
        builds = self.kernel.shape.builds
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
        required = self.kernel.shape.required_size
        return self.local_size or (required if required and self.global_size else ())

    @property
    def group_size(self) -> int:
        return math.prod(self.group) if self.group else 0

    @lazy
    def arguments(self) -> list[Argument]:
        return [Argument(self, self.kernel, *each) for each in enumerate(self.kernel.shape.parameters)]

    @lazy
    def constant_arguments(self) -> list[Argument]:
        return [each for each in self.arguments if each.parameter.constant]

    @lazy
    def local_arguments(self) -> list[Argument]:
        return [each for each in self.arguments if each.parameter.kind in ("local", "unknown")]

    @property
    def constant_bytes(self) -> int:
        return sum((each.size for each in self.constant_arguments), sum(self.kernel.shape.table_sizes))

    @property
    def local_bytes(self) -> int:
        return sum((each.size for each in self.local_arguments), self.build.local_mem_size if self.build else 0)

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
