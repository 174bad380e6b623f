"""The program's objects, as their records in the shim show them."""

from collections.abc import Sequence
from typing import NamedTuple

from clcheck._shim import ffi, lib
from clcheck.model import descriptions
from clcheck.model.kernels import UNKNOWN_PROGRAM, Build, Context, Parameter, Program, Shape, Traits
from clcheck.model.lazy import lazy
from clcheck.model.numbers import shown
from clcheck.model.opencl import cl
from clcheck.model.trace import Trace
from clcheck.model.world import Tag, World

HANDLE, STATE, REF, KERNEL, EXTRA, REFERENCES, HOLDS, CREATED_AT, RELEASED_AT = (
    ffi.offsetof("struct record", name)
    for name in ("handle", "state", "ref", "kernel", "extra", "references", "holds", "created_at", "released_at")
)
SIZE, FLAGS, MAPS, ORIGIN, ROOT, BORROWED = (ffi.offsetof("struct record", "fields", i) for i in range(6))
NUMBER = ROOT  # of a program or an event, which has no root
EDITION, TRAITS = ORIGIN, FLAGS  # of a program; the edition owns the notes on its present build
USER_PENDING, USER_FINISHED = 1, 2  # the NUMBER of a user event; other events have 0

# The kind of a handle that a driver returns together with an error. A program may release it, and nothing else.
PLACEHOLDER = "handle from a failed call"

LIFE_EVENTS = {"mapping": ("mapped", "unmapped"), "SVM allocation": ("allocated", "freed")}
BUFFER_TYPES = ("buffer", "sub-buffer")


class Place(NamedTuple):
    """A return address in the program, with what happened there."""

    label: str
    address: int


class Object:
    """Any object, or what a handle that is not one leads to."""

    def __init__(self, world: World, trace: Trace, record: int, handle: int = 0, state: int | None = None) -> None:
        self.world, self.trace, self.record, self.handle = world, trace, record, handle
        if state is not None:
            self.__dict__["state"] = state

    @classmethod
    def find(cls, world: World, trace: Trace, handle: int) -> "Object":
        return cls(world, trace, trace.compute(lib.OP_FIND, handle), handle)

    def field(self, offset: int) -> int:
        return self.trace.field(self.record, offset)

    @lazy
    def state(self) -> int:
        return int(self.field(STATE))

    @property
    def ref(self) -> int:
        return self.field(REF)

    @property
    def tag(self) -> Tag:
        return self.world.tags.values[self.state >> 1]

    @property
    def kind(self) -> str:
        """Such as "memory", "kernel", "event", "SVM allocation" or "unknown"."""
        return self.tag.kind

    @property
    def context(self) -> Context | None:
        return self.tag.context

    @property
    def referenced(self) -> bool:
        return bool(self.state & 1)

    @property
    def exists(self) -> bool:
        """Whether the program's references, or the object's children, still keep it."""
        return bool(self.trace.field(self.record, HOLDS, 4))

    @property
    def has_children(self) -> bool:
        return self.trace.field(self.record, HOLDS, 4) > self.referenced

    @property
    def usable(self) -> bool:
        """Whether the program may pass it. A handle from a query is good for as long as a child keeps the object."""
        return self.referenced or (bool(self.field(BORROWED)) and self.exists)

    @property
    def history(self) -> tuple[Place, ...]:
        labels = LIFE_EVENTS.get(self.kind, ("created", "released"))
        addresses = shown(self.field(CREATED_AT)), 0 if self.referenced else shown(self.field(RELEASED_AT))
        return tuple(Place(*each) for each in zip(labels, addresses, strict=True) if each[1])

    # Memory objects and SVM allocations

    @property
    def type(self) -> str:
        """Of a memory object: "buffer", "sub-buffer", "pipe", or an image's type such as "image2d"."""
        return str(self.tag.about) if self.kind == "memory" else self.kind

    @property
    def is_buffer(self) -> bool:
        return self.type in BUFFER_TYPES

    @property
    def is_image(self) -> bool:
        return self.type.startswith("image")

    @property
    def size(self) -> int:
        return self.field(SIZE)

    @property
    def flags(self) -> int:
        """Also the properties of a queue, and of an event's queue."""
        return self.field(FLAGS)

    @property
    def needs_mapping(self) -> bool:
        """Whether the host may touch it only while it is mapped. Maps of fine-grained SVM do nothing."""
        is_coarse = self.kind == "SVM allocation" and self.referenced and not self.flags & cl.MEM_SVM_FINE_GRAIN_BUFFER
        return self.kind == "memory" or is_coarse

    @property
    def origin(self) -> int:
        return self.field(ORIGIN)

    @property
    def offset(self) -> int:
        """How far into an allocation the pointer is that it was found by."""
        return self.handle - self.field(HANDLE)

    @property
    def image_extent(self) -> tuple[int, ...]:
        """Along the three coordinates of an origin; zeros if it is not known."""
        return tuple(self.trace.field(self.field(EXTRA), 8 * axis) for axis in range(3))

    @property
    def element_size(self) -> int:
        return self.trace.field(self.field(EXTRA), 24)

    @property
    def image_format(self) -> int:
        """Equal for equal formats; 0 if it is not known."""
        return self.trace.field(self.field(EXTRA), 32)

    # Programs and kernels

    @property
    def program(self) -> Program:
        return self.world.programs.get(int(self.field(NUMBER)), UNKNOWN_PROGRAM)

    @property
    def traits(self) -> Traits:
        return self.world.traits.values[int(self.field(TRAITS)) if self.kind == "program" else 0]

    @property
    def description(self) -> int:
        return self.field(KERNEL)

    def described(self, offset: int) -> int:
        """A word of a kernel's description."""
        return self.trace.field(self.description, offset)

    def _filed_under(self, offset: int) -> int:
        word = self.trace.filing[offset] = int(self.described(offset))
        return word

    @property
    def shape(self) -> Shape:
        return self.world.shapes.values[self._filed_under(descriptions.SHAPE)]

    def builds_in(self, shape: Shape) -> Sequence[Build]:
        """Those of its shape, with its own size of local memory."""
        if not shape.has_local_size_apart:
            return shape.builds
        return [each._replace(local_mem_size=self.described(descriptions.LOCAL_MEM_SIZE)) for each in shape.builds]

    @property
    def parameter_count(self) -> int:
        return (self.described(0) - descriptions.SLOTS) // descriptions.SLOT_SIZE

    @lazy
    def parameters(self) -> tuple[Parameter, ...]:
        self._filed_under(descriptions.PARAMETERS)
        words = memoryview(self.trace.peek(shown(self.description), shown(self.described(0)))).cast("Q")
        kinds = words[(descriptions.SLOTS + descriptions.SLOT_KIND) // 8 :: descriptions.SLOT_SIZE // 8]
        return tuple(descriptions.parameter_of(self.world, kind) for kind in kinds)

    @property
    def name(self) -> str:
        return self.world.kernel_name(self._filed_under(descriptions.COUNTERS))
