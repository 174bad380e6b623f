"""Calls that set a kernel's argument, and the arguments that a kernel has now."""

from clcheck._shim import lib
from clcheck.model.call import Call
from clcheck.model.kernels import Parameter
from clcheck.model.lazy import lazy
from clcheck.model.numbers import shown
from clcheck.model.objects import (
    ARGUMENT_BYTES,
    ARGUMENT_REF,
    ARGUMENT_STRIDE,
    EXTRA,
    REFUSED,
    Object,
    Place,
)
from clcheck.model.opencl import HANDLE_SIZE

OBJECT_KINDS = {"buffer": "memory", "image": "memory", "pipe": "memory", "sampler": "sampler", "queue": "queue"}


class Argument:
    """One argument of a kernel object, as it was last set."""

    def __init__(self, call: Call, kernel: Object, index: int, parameter: Parameter) -> None:
        self.call, self.kernel, self.index, self.parameter = call, kernel, index, parameter

    @property
    def name(self) -> str | None:
        return self.kernel.signature.parameter_names[self.index]

    @property
    def type_name(self) -> str:
        return self.kernel.signature.type_names[self.index]

    def __str__(self) -> str:
        return f"argument {repr(self.name) if self.name else self.index} of kernel {self.kernel.name!r}"

    def _word(self, offset: int) -> int:
        return self.call.trace.field(self.kernel.field(EXTRA), self.index * ARGUMENT_STRIDE + offset)

    @property
    def _takes_objects(self) -> bool:
        return self.parameter.kind not in ("value", "local")

    @lazy
    def _living(self) -> int:
        """The record of its object, or 0 if that is gone. One step of a clearance then settles the usual case."""
        if not self._takes_objects:
            return 0
        return self.call.trace.compute(
            lib.OP_HELD, self.kernel.field(EXTRA), self.index * ARGUMENT_STRIDE + ARGUMENT_REF
        )

    @property
    def is_set(self) -> bool:
        return bool(self._living or self._word(ARGUMENT_REF))

    @property
    def was_refused(self) -> bool:
        return not self.is_set and self._word(ARGUMENT_BYTES) == REFUSED

    @property
    def size(self) -> int:
        """The bytes of a __constant or __local argument."""
        return self._word(ARGUMENT_BYTES) if self.is_set else 0

    @property
    def may_be_object(self) -> bool:
        return self._takes_objects and self.is_set

    @property
    def was_released(self) -> bool:
        return self.may_be_object and not self._living

    @lazy
    def object(self) -> Object:
        if self._living:
            return Object(self.call.world, self.call.trace, self._living)
        return self.call.follow(self._word(ARGUMENT_REF))

    @property
    def history(self) -> tuple[Place, ...]:
        created, released = self.call.trace.thread.last_places(shown(self._word(ARGUMENT_REF)))
        return self.object.history or ((Place("created", created), Place("released", released)) if created else ())


class SetArgument(Call):
    """clSetKernelArg, and the setters for SVM, USM and device pointers."""

    functions = "clSetKernelArg.*"

    @lazy
    def argument(self) -> Argument | None:
        """None if the kernel has no such argument."""
        kernel, index = self.objects["kernel"], self["arg_index"]
        parameters = kernel.tag.about.parameters  # and not `shape`, since the other parameters do not matter
        return Argument(self, kernel, index, parameters[index]) if index < len(parameters) else None

    @property
    def is_pointer(self) -> bool:
        return self.name != "clSetKernelArg"

    @property
    def value(self) -> int:
        """The last parameter: the address of the value, or the pointer itself."""
        return self.register(len(self.positions) - 1)

    @lazy
    def given(self) -> Object | None:
        """What a handle or pointer leads to, which may be of any kind; None for NULL and for plain values."""
        if not self.argument or self.name.endswith("DevicePointerEXT"):
            return None
        kind = self.argument.parameter.kind
        if self.is_pointer:
            return self.find_allocation(self.value) if kind in ("buffer", "unknown") and self.value else None
        if kind in ("value", "local") or self["arg_size"] != HANDLE_SIZE or not self.value:
            return None
        handle = self.trace.load(self.value)
        found = self.find(handle)
        if found.kind == "unknown" and not handle:
            return None
        # With no argument information, only a living memory object is surely not a number.
        return found if kind != "unknown" or (found.kind == "memory" and found.referenced) else None

    @lazy
    def bound(self) -> Object | None:
        """`given`, if it is alive and of a kind that the argument can take."""
        given = self.given
        if not given or not self.argument:
            return None
        wanted = "SVM allocation" if self.is_pointer else OBJECT_KINDS.get(self.argument.parameter.kind, "memory")
        return given if given.kind == wanted and given.usable else None

    @property
    def offset(self) -> int:
        """How far into its allocation a pointer is."""
        return self.bound.offset if self.bound and self.is_pointer else 0

    @property
    def size(self) -> int:
        """The bytes that the kernel can reach through the argument."""
        if self.bound:
            return self.bound.size - self.offset
        if self.is_pointer or not self.argument:
            return 0
        kind = self.argument.parameter.kind
        surely_local = kind == "unknown" and not self.value and self["arg_size"] != HANDLE_SIZE
        return self["arg_size"] if kind == "local" or surely_local else 0
