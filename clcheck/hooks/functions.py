"""Describes a kernel function, from the driver's answers first and from its source where those stop."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from clcheck.hooks.effects import as_number, as_numbers, as_text
from clcheck.model.call import Call
from clcheck.model.kernels import Build, Device, Parameter, Program, Shape, Signature
from clcheck.model.opencl import HANDLE_SIZE, cl
from clcheck.model.trace import Query
from clcheck.signatures import KernelSource, SourceParameter, builtin_size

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
ARGUMENT_QUERIES = (
    cl.KERNEL_ARG_NAME,
    cl.KERNEL_ARG_ADDRESS_QUALIFIER,
    cl.KERNEL_ARG_ACCESS_QUALIFIER,
    cl.KERNEL_ARG_TYPE_NAME,
    cl.KERNEL_ARG_TYPE_QUALIFIER,
)
BUILD_QUERIES = (cl.KERNEL_WORK_GROUP_SIZE, cl.KERNEL_LOCAL_MEM_SIZE, cl.KERNEL_COMPILE_WORK_GROUP_SIZE)
IMAGE_TYPES = ("image1d", "image1d_array", "image1d_buffer", "image2d", "image2d_array", "image3d")
REMEDIES = {
    "binary": "delete the cached binary, so that it is built from source under clcheck",
    "built-in program": "only its driver can tell",
    "IL": "run the kernel from OpenCL C source, or keep the argument metadata in the IL",
}


@lru_cache(4096)
def _from_driver(answers: tuple[bytes | None, ...], address_bits: int) -> SourceParameter | None:
    name, address_answer, access_answer, type_answer, qualifiers_answer = answers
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
    return SourceParameter(as_text(name), address, kind, type_name, type_name, access, const, by_value, None, size)


def _is_constant(declared: SourceParameter | None) -> bool:
    return declared is not None and declared.address == "constant"


def _needs_source(declared: SourceParameter | None) -> bool:
    return not declared or _is_constant(declared) or (declared.kind == "value" and declared.size is None)


@lru_cache(4096)
def _merge(driver: SourceParameter | None, source: SourceParameter) -> SourceParameter:
    """The source fills the gaps, unless it disagrees with the driver."""
    if not driver:
        return source
    if not _needs_source(driver) or (driver.name and driver.name != source.name):
        return driver
    if driver.kind == "value" and source.kind in ("sampler", "queue"):  # behind a typedef
        return driver._replace(kind=source.kind)
    if (driver.address, driver.kind) != (source.address, source.kind):
        return driver
    return driver._replace(size=source.size, extent=source.extent, alignment=source.alignment)


@lru_cache(4096)
def _parameter(declared: SourceParameter | None) -> Parameter:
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


def _builds(
    devices: Sequence[Device], answers: Iterator[bytes | None]
) -> tuple[tuple[Build, ...], tuple[int, ...] | None]:
    """The kernel on each device that it was built for, and its required size."""
    builds, required = [], None
    for device, group_size, local_size, sides in zip(devices, answers, answers, answers, strict=False):
        if group_size:
            builds.append(Build(device, as_number(group_size) or None, as_number(local_size) or 0))
            required = tuple(as_numbers(sides)) if any(as_numbers(sides)) else required
    return tuple(builds), required


def _note_gap(call: Call, sentence: str) -> None:
    call.trace.reusable = False  # each kernel with a gap has to be named
    call.world.note_unchecked(sentence)


def _with_local_data(call: Call, build: Build, name: str, program: Program, sources: list[KernelSource]) -> Build:
    """The source tells how the kernel's __local variables are aligned, and their size where the driver does not."""
    sources = sources if program.needs_locals else []
    data = next((each.local_data for each in sources if each.local_data), None)
    if build.device.profile.omits_local_variables:
        is_unread = not sources and (program.needs_locals or not program.readers)
        if call.world.targets and (is_unread or (data and not data.is_whole)):
            _note_gap(
                call,
                f"the __local variables of kernel {name!r}: this version of PoCL does not count them, and no source "
                "gives their size",
            )
        if data and not build.local_mem_size:
            build = build._replace(local_mem_size=data.size, local_mem_omitted=data.size)
    return build._replace(local_alignment=data.alignment) if data else build


def _lack_of_information(program: Program) -> str:
    if program.readers or program.origin == "source":
        return "neither the driver nor its source gives argument information; simplify its declaration"
    origin = "binary" if program.origin == "link" else program.origin
    return f"its {origin} has no argument information; {REMEDIES[origin]}"


def _note_gaps_in_source(call: Call, name: str, sources: list[KernelSource], may_use_constants: bool) -> None:
    """A source that can be read may still leave out a declaration, or a size."""
    if sources and may_use_constants and all(each.parameters is None for each in sources):
        _note_gap(
            call, f"struct sizes and program-scope __constant data of kernel {name!r}: its declaration cannot be read"
        )
    for table in (table for each in sources for table, size in each.constants if size is None):
        call.world.note_unchecked(f"the size of __constant {table!r}, which only the device's compiler knows")


def describe_function(call: Call, kernel: int, program: Program) -> tuple[str, Signature, bool]:
    """Its name, its signature, and whether that took the source.

    `kernel` is a new kernel object, so its local memory does not include arguments yet. Other kernels will share this
    description, so the name may serve only to look into the source, and to note a gap.
    """
    ask, devices = call.trace.ask, call.context.devices if call.context else ()
    first = [Query("clGetKernelInfo", (kernel, each)) for each in (cl.KERNEL_FUNCTION_NAME, cl.KERNEL_NUM_ARGS)]
    first += [Query("clGetKernelWorkGroupInfo", (kernel, each.handle, n)) for each in devices for n in BUILD_QUERIES]
    basics = iter(ask(first, unchecked=1))
    name, count = as_text(next(basics)), as_number(next(basics)) or 0
    builds, required = _builds(devices, basics)
    answers: list[bytes | None] = [None] * (len(ARGUMENT_QUERIES) * count)
    if all((each.device.profile.version or (1, 2)) >= (1, 2) for each in builds):
        answers = ask(
            [Query("clGetKernelArgInfo", (kernel, i, each)) for i in range(count) for each in ARGUMENT_QUERIES]
        )
    address_bits = builds[0].device.compiler.address_bits if builds else 64
    declared = [_from_driver(tuple(answers[5 * index : 5 * index + 5]), address_bits) for index in range(count)]

    from_source = program.may_define_constants or program.needs_locals or any(map(_needs_source, declared))
    sources = [info.about(name) for info in program.read()] if from_source else []
    for source in sources:
        if source.parameters and len(source.parameters) == count and (all(declared) or not source.is_doubtful):
            declared = [_merge(*pair) for pair in zip(declared, source.parameters, strict=True)]
    if not all(declared):
        _note_gap(call, f"the arguments of kernel {name!r}: {_lack_of_information(program)}")
    _note_gaps_in_source(call, name, sources, program.may_define_constants or any(map(_is_constant, declared)))
    tables = [(table, size) for each in sources for table, size in each.constants if size]
    shape = Shape(
        tuple(map(_parameter, declared)),
        tuple(_with_local_data(call, each, name, program, sources) for each in builds),
        required,
        program.non_uniform,
        "-cl-arm-non-uniform-work-group-size" in program.options,
        tuple(size for _, size in tables),
    )
    signature = Signature(
        shape,
        tuple(each.name or None if each else None for each in declared),
        tuple(each.type_name if each else "" for each in declared),
        tuple(table for table, _ in tables),
    )
    return name, signature, from_source
