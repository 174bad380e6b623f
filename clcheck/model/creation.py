"""Calls that create memory."""

from typing import NamedTuple

from clcheck.model.call import Call
from clcheck.model.lazy import lazy
from clcheck.model.objects import Object
from clcheck.model.opencl import CONSTANTS, cl

ACCESS: int = cl.MEM_READ_WRITE | cl.MEM_WRITE_ONLY | cl.MEM_READ_ONLY
HOST_ACCESS: int = cl.MEM_HOST_WRITE_ONLY | cl.MEM_HOST_READ_ONLY | cl.MEM_HOST_NO_ACCESS
MEMORY_TYPES = {
    CONSTANTS[f"MEM_OBJECT_{name.upper()}"]: name
    for name in ("buffer", "pipe", "image1d", "image1d_array", "image1d_buffer", "image2d", "image2d_array", "image3d")
}
LAYERED_TYPES = ("image1d_array", "image2d_array", "image3d")


def _by_constant(table: dict[int, str]) -> dict[int, int]:
    return {CONSTANTS[name]: number for number, names in table.items() for name in names.split()}


CHANNELS = _by_constant(
    {
        1: "R A INTENSITY LUMINANCE DEPTH",
        2: "RG RA Rx",
        3: "RGB RGx sRGB",
        4: "RGBA BGRA ARGB ABGR sRGBA sBGRA RGBx sRGBx",
    }
)
CHANNEL_BYTES = _by_constant(
    {
        1: "SNORM_INT8 UNORM_INT8 SIGNED_INT8 UNSIGNED_INT8",
        2: "SNORM_INT16 UNORM_INT16 SIGNED_INT16 UNSIGNED_INT16 HALF_FLOAT",
        4: "SIGNED_INT32 UNSIGNED_INT32 FLOAT",
    }
)
PACKED_BYTES = _by_constant({2: "UNORM_SHORT_565 UNORM_SHORT_555", 4: "UNORM_INT_101010 UNORM_INT_101010_2"})


class ImageDescription(NamedTuple):
    type: str | None
    width: int
    height: int
    depth: int
    array_size: int
    row_pitch: int
    slice_pitch: int
    mip_levels: int = 0
    samples: int = 0
    memory: int = 0  # the handle of the buffer or image that holds its data

    @property
    def is_layered(self) -> bool:
        return self.type in LAYERED_TYPES

    @property
    def sides(self) -> dict[str, int]:
        """Those that count for its type, in the order of an origin's coordinates."""
        names = {
            "image1d_array": ("width", "array_size"),
            "image2d": ("width", "height"),
            "image2d_array": ("width", "height", "array_size"),
            "image3d": ("width", "height", "depth"),
        }
        return {name: getattr(self, name) for name in names.get(self.type or "", ("width",))}


class CreateMemory(Call):
    """Creates a buffer, a sub-buffer, an image or an SVM or USM allocation."""

    functions = "clCreate(Buffer|SubBuffer|Image).*|clSVMAlloc(ARM)?|cl(Host|Device|Shared)MemAllocINTEL"


class CreateSubBuffer(CreateMemory):
    functions = "clCreateSubBuffer"

    @lazy
    def window(self) -> tuple[int, ...] | None:
        """The origin and the size."""
        is_region = self["buffer_create_type"] == cl.BUFFER_CREATE_TYPE_REGION
        return self.trace.array(self["buffer_create_info"], 2) if is_region else None


class CreateImage(CreateMemory):
    functions = "clCreateImage.*"

    @lazy
    def format(self) -> tuple[int, int]:
        """The channel order and the channel type."""
        order, data_type = (int(self.trace.load(self["image_format"], offset, 4)) for offset in (0, 4))
        return order, data_type

    @property
    def element_size(self) -> int:
        """0 for a vendor's own format."""
        order, data_type = self.format
        return PACKED_BYTES.get(data_type) or CHANNELS.get(order, 0) * CHANNEL_BYTES.get(data_type, 0)

    @lazy
    def base(self) -> Object | None:
        """What the description names as the buffer or image that holds its data."""
        return self.find(self.image.memory) if self.get("image_desc") and self.image.memory else None

    @lazy
    def image(self) -> ImageDescription:
        if "image_desc" not in self:
            names = ("width", "height", "depth", "array_size", "row_pitch", "slice_pitch")
            return ImageDescription(f"image{self.name[-2:].lower()}", *(self.get(f"image_{each}") for each in names))
        address, load = self["image_desc"], self.trace.load
        width, height, depth, array_size, row_pitch, slice_pitch = (load(address, 8 * word) for word in range(1, 7))
        type_name = MEMORY_TYPES.get(int(load(address, 0, 4)))
        rest = load(address, 56, 4), load(address, 60, 4), load(address, 64)
        return ImageDescription(type_name, width, height, depth, array_size, row_pitch, slice_pitch, *rest)
