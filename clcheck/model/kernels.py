"""Devices, contexts, programs and kernel functions: what is too rich for the shim's records."""

from typing import NamedTuple

from clcheck.model.profile import Profile
from clcheck.model.sources import Reader
from clcheck.signatures import Compiler, SourceInfo

Tables = tuple[tuple[str, int], ...]  # program-scope __constant data, by name and size


def aligned(size: int, alignment: int) -> int:
    return (size + (alignment - 1)) // alignment * alignment


class Device(NamedTuple):
    profile: Profile
    handle: int
    parent: "Device | None"
    compiler: Compiler
    takes_any_pointer: bool  # fine-grained system SVM

    @property
    def root(self) -> "Device":
        return self.parent.root if self.parent else self


class Context:
    """Serves a later context with the same devices once this one is gone, and so do its clearances."""

    def __init__(self, devices: tuple[Device, ...]) -> None:
        self.devices, self.handle, self.was_released = devices, 0, False
        self.held: list[int] = []  # the refs of the sub-devices that it keeps alive


class Parameter(NamedTuple):
    """What matters about a kernel's parameter, apart from its name."""

    kind: str = "unknown"  # or buffer, local, value, image, sampler, pipe, queue
    constant: bool = False
    writable: bool = False
    size: int | None = None  # that clSetKernelArg must be given
    extent: int | None = None  # of the struct or array that a pointer declares
    alignment: int | None = None
    access: str = ""  # of an image
    image_type: str = ""

    @property
    def may_be_local(self) -> bool:
        return self.kind in ("local", "unknown")


class Build(NamedTuple):
    """A kernel as one device's compiler made it."""

    device: Device
    max_work_group_size: int | None
    local_mem_size: int  # without its __local arguments
    local_mem_omitted: int = 0  # the part of that which the driver does not report
    local_alignment: int = 1  # of its __local variables, where that matters and is known

    @property
    def variable_bytes(self) -> int:
        return max(0, self.local_mem_size - aligned(self.device.profile.local_mem_reserved, self.local_alignment))

    def local_mem_size_on(self, profile: Profile) -> int:
        """What that device's driver would report: the bytes that it keeps, and then the variables."""
        kept, own = profile.local_mem_reserved, self.variable_bytes
        return aligned(kept, self.local_alignment) + own if own else kept


class Shape(NamedTuple):
    """What rules know of a kernel without its parameters and names. Launches of one shape share their clearances."""

    builds: tuple[Build, ...]
    required_size: tuple[int, ...] | None
    non_uniform: bool  # as far as the program goes
    non_uniform_anywhere: bool  # by Arm's option, which needs no device support
    has_tables: bool  # whether it uses program-scope __constant data
    has_constant_arguments: bool
    may_have_local_arguments: bool
    has_local_size_apart: bool  # in the kernel's description and not in these builds, since few kernels have the same


class Traits(NamedTuple):
    """What a kernel's description takes from its program. Many programs have the same."""

    origin: str
    has_source: bool
    non_uniform: bool
    non_uniform_anywhere: bool
    may_define_constants: bool
    needs_locals: bool

    @property
    def source_always_matters(self) -> bool:
        return self.may_define_constants or self.needs_locals


class Program(NamedTuple):
    """One build of a program. Those with no source are told apart by these values alone."""

    origin: str = "binary"  # or source, link, IL, built-in program
    source: str | None = None
    options: str = ""
    built: bool = False
    devices: frozenset[Device] = frozenset()  # of this build, and of earlier ones that it leaves standing
    has_added_option: bool = False
    non_uniform: bool = True
    readers: tuple[Reader, ...] = ()  # one for each translation unit
    may_define_constants: bool = False
    needs_locals: bool = False  # whether the source has __local variables of which the driver tells too little
    earlier: "Program | None" = None  # stands again if the driver refuses to start this build

    @property
    def traits(self) -> Traits:
        anywhere = "-cl-arm-non-uniform-work-group-size" in self.options
        return Traits(
            self.origin, bool(self.readers), self.non_uniform, anywhere, self.may_define_constants, self.needs_locals
        )

    def read(self) -> list[SourceInfo]:
        return [info for reader in self.readers if (info := reader())]


UNKNOWN_PROGRAM = Program(built=True)
