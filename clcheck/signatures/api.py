"""What goes into the reader and what comes out. None always means unknown."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class SourceError(Exception):
    """The source cannot be read. The message gives the cause in one line."""


class Compiler(NamedTuple):
    """What is known of a device's compiler."""

    extensions: tuple[str, ...]  # predefined as 1: device extensions and __opencl_c_* features
    version: tuple[int, int]  # of the device
    address_bits: int
    image_support: bool
    little_endian: bool


class SourceParameter(NamedTuple):
    name: str
    address: str  # global, constant, local or private
    kind: str  # pointer, value, image, sampler, pipe or queue
    type_name: str  # as clGetKernelArgInfo spells it
    resolved_type: str  # likewise, with typedefs resolved
    access: str  # read_only, write_only, read_write or empty
    const: bool  # the pointee is const, or in constant memory
    size: int | None  # of a by-value argument
    extent: int | None  # the bytes declared by a pointer to a struct, union or array, or by `T p[N]`
    alignment: int | None  # of the pointee or the value


class ConstantData(NamedTuple):
    name: str
    size: int | None
    kernels: frozenset[str]  # those sure to reach it; none, if the variable itself may not exist


class LocalData(NamedTuple):
    """A kernel's own `__local` variables, but for those that it never names again."""

    size: int  # of those that are known
    alignment: int  # the smallest
    is_whole: bool


class KernelSource(NamedTuple):
    """What a source says of one kernel."""

    parameters: tuple[SourceParameter, ...] | None  # None if it has no such kernel
    is_doubtful: bool
    constants: tuple[tuple[str, int | None], ...]  # the name and the size of those that it may use
    local_data: LocalData | None


class SourceInfo(NamedTuple):
    kernels: Mapping[str, tuple[SourceParameter, ...]]
    constants: tuple[ConstantData, ...]
    doubtful: frozenset[str]  # kernels whose parameter list or address spaces may differ on the real compiler
    local_data: Mapping[str, LocalData]  # by kernel; empty unless asked for

    def about(self, names: Collection[str]) -> list[KernelSource]:
        """For each of these kernels."""
        constants: dict[str, tuple[tuple[str, int | None], ...]] = {}
        for each in self.constants:
            for name in each.kernels or (() if each.size else names):
                constants[name] = (*constants.get(name, ()), each[:2])
        return [
            KernelSource(
                self.kernels.get(name), name in self.doubtful, constants.get(name, ()), self.local_data.get(name)
            )
            for name in names
        ]
