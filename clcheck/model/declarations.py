"""What the driver and the source say of one parameter of a kernel. The source counts only where the driver stops."""

from collections.abc import Iterable, Sequence

from clcheck.model.answers import as_number, as_text
from clcheck.model.kernels import Device, Parameter
from clcheck.model.opencl import HANDLE_SIZE, cl
from clcheck.model.trace import Query
from clcheck.signatures import SourceParameter, builtin_size

ADDRESSES = {
    cl.KERNEL_ARG_ADDRESS_GLOBAL: "global",
    cl.KERNEL_ARG_ADDRESS_CONSTANT: "constant",
    cl.KERNEL_ARG_ADDRESS_LOCAL: "local",
}
ACCESSES = {
    cl.KERNEL_ARG_ACCESS_READ_ONLY: "read_only",
    cl.KERNEL_ARG_ACCESS_WRITE_ONLY: "write_only",
    cl.KERNEL_ARG_ACCESS_READ_WRITE: "read_write",
}
TYPE_QUERIES = (
    cl.KERNEL_ARG_TYPE_NAME,
    cl.KERNEL_ARG_ADDRESS_QUALIFIER,
    cl.KERNEL_ARG_ACCESS_QUALIFIER,
    cl.KERNEL_ARG_TYPE_QUALIFIER,
)
IMAGE_TYPES = ("image1d", "image1d_array", "image1d_buffer", "image2d", "image2d_array", "image3d")


def can_tell_of_kernels(devices: Iterable[Device]) -> bool:
    """Argument information, and the names of a program's kernels, came with OpenCL 1.2."""
    return all((each.profile.version or (1, 2)) >= (1, 2) for each in devices)


def argument_query(kernel: int, index: int, name: int) -> Query:
    return Query("clGetKernelArgInfo", (kernel, index, name))


def from_driver(answers: Sequence[bytes | None], address_bits: int) -> SourceParameter | None:
    """From the answers to TYPE_QUERIES, and so without its name."""
    type_answer, address_answer, access_answer, qualifiers_answer = answers
    if address_answer is None:
        return None
    address = ADDRESSES.get(as_number(address_answer), "private")
    access = ACCESSES.get(as_number(access_answer), "")
    type_name, qualifiers = as_text(type_answer), as_number(qualifiers_answer) or 0
    if qualifiers & cl.KERNEL_ARG_TYPE_PIPE:
        kind = "pipe"
    elif type_name in ("sampler_t", "queue_t"):
        kind = type_name.removesuffix("_t")
    elif access and not type_name.endswith("*"):
        kind = "image"
    else:
        kind = "value" if address == "private" else "pointer"
    size = builtin_size(type_name.removesuffix("*").strip(), address_bits)
    const = bool(qualifiers & cl.KERNEL_ARG_TYPE_CONST)
    by_value = size if kind == "value" else None
    return SourceParameter("", address, kind, type_name, type_name, access, const, by_value, None, size)


def needs_source(declared: SourceParameter | None) -> bool:
    return not declared or declared.address == "constant" or (declared.kind == "value" and declared.size is None)


def merge(driver: SourceParameter, source: SourceParameter) -> SourceParameter:
    """The source fills the gaps, unless it disagrees with the driver."""
    if driver.kind == "value" and source.kind in ("sampler", "queue"):  # behind a typedef
        return driver._replace(kind=source.kind)
    if (driver.address, driver.kind) != (source.address, source.kind):
        return driver
    return driver._replace(size=source.size, extent=source.extent, alignment=source.alignment)


def as_parameter(declared: SourceParameter | None) -> Parameter:
    if not declared:
        return Parameter()
    if declared.kind == "value":
        return Parameter("value", size=declared.size, alignment=declared.alignment)
    if declared.kind != "pointer":
        image_type = declared.resolved_type.removesuffix("_t")
        return Parameter(
            declared.kind,
            writable=declared.kind == "image" and declared.access != "read_only",
            size=HANDLE_SIZE,
            access=declared.access,
            image_type=image_type if image_type in IMAGE_TYPES else "",
        )
    if declared.address == "local":
        return Parameter("local", alignment=declared.alignment)
    constant = declared.address == "constant"
    extent = declared.extent if constant else None
    return Parameter("buffer", constant, not (constant or declared.const), HANDLE_SIZE, extent)
