"""Calls that set a kernel's argument, and the arguments that a kernel has now."""

from clcheck._shim import lib
from clcheck.model.answers import as_text
from clcheck.model.call import Call
from clcheck.model.declarations import argument_query, can_tell_of_kernels
from clcheck.model.descriptions import PROGRAM, REFUSED, SLOT_BYTES, SLOT_REF, SLOT_SIZE, SLOTS, parameter_of
from clcheck.model.kernels import Parameter
from clcheck.model.lazy import lazy
from clcheck.model.numbers import shown
from clcheck.model.objects import EDITION, Object, Place
from clcheck.model.opencl import HANDLE_SIZE, cl

OBJECT_KINDS = {"buffer": "memory", "image": "memory", "pipe": "memory", "sampler": "sampler", "queue": "queue"}
NAME_QUERIES = (cl.KERNEL_ARG_NAME, cl.KERNEL_ARG_TYPE_NAME)


class Argument:
    """One argument of a kernel object, as it was last set."""

    def __init__(self, call: Call, kernel: Object, index: int, parameter: Parameter) -> None:
        self.call, self.kernel, self._index, self.parameter = call, kernel, index, parameter

    @property
    def index(self) -> int:
        return int(self._index)

    @lazy
    def _names(self) -> tuple[str, str]:
        """Its own and its type's. Few calls need them, so the driver or the source is asked only then."""
        kernel, index = self.kernel, self.index
        if not kernel.usable:
            return "", ""
        program, name = self.call.follow(kernel.described(PROGRAM)), kernel.name
        self.call.trace.reusable &= bool(int(program.field(EDITION)))  # with the name, that stands for the answers
        if can_tell_of_kernels(kernel.tag.about):
            queries = [argument_query(kernel.handle, index, each) for each in NAME_QUERIES]
            own, of_type = self.call.ask_all(queries)
            if own or of_type:
                return as_text(own), as_text(of_type)
        for info in program.program.read() if self.parameter.kind != "unknown" else ():
            if declared := info.kernels.get(name):
                return declared[index].name, declared[index].type_name
        return "", ""

    @property
    def name(self) -> str | None:
        return self._names[0] or None

    @property
    def type_name(self) -> str:
        return self._names[1]

    def __str__(self) -> str:
        return f"argument {repr(self.name) if self.name else self.index} of kernel {self.kernel.name!r}"

    @property
    def _slot(self) -> tuple[int, int]:
        """As an address and an offset from it."""
        if isinstance(self.call, SetArgument):
            return self.call.slot, 0
        return self.kernel.description, SLOTS + self.index * SLOT_SIZE

    def _word(self, offset: int) -> int:
        address, start = self._slot
        return self.call.trace.field(address, start + offset)

    @property
    def _takes_objects(self) -> bool:
        return self.parameter.kind not in ("value", "local")

    @lazy
    def _living(self) -> int:
        """The record of its object, or 0 if that is gone."""
        if not self._takes_objects:
            return 0
        address, start = self._slot
        return self.call.trace.compute(lib.OP_HELD, address, start + SLOT_REF)

    @property
    def is_set(self) -> bool:
        return bool(self._living or self._word(SLOT_REF))

    @property
    def was_refused(self) -> bool:
        return not self.is_set and self._word(SLOT_BYTES) == REFUSED

    @property
    def size(self) -> int:
        """The bytes of a __constant or __local argument."""
        return self._word(SLOT_BYTES) if self.is_set else 0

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
        return self.call.follow(self._word(SLOT_REF))

    @property
    def history(self) -> tuple[Place, ...]:
        created, released = self.call.trace.thread.last_places(shown(self._word(SLOT_REF)))
        return self.object.history or ((Place("created", created), Place("released", released)) if created else ())


class SetArgument(Call):
    """clSetKernelArg, and the setters for SVM, USM and device pointers."""

    functions = "clSetKernelArg.*"

    @lazy
    def argument(self) -> Argument | None:
        """None if the kernel has no such argument."""
        if not self.kernel or not self.detail:
            return None
        return Argument(self, self.kernel, self["arg_index"], parameter_of(self.world, self.detail))

    @property
    def slot(self) -> int:
        return self.register(lib.REG_SLOT)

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
