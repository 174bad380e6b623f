"""Tracks buffers, images, SVM and USM allocations with their sizes, and what is mapped."""

from clcheck._shim import lib
from clcheck.hooks.effects import (
    after,
    before,
    create,
    follow_up,
    on_success,
    release,
    result,
    store_extra,
)
from clcheck.model.answers import as_number
from clcheck.model.call import Call
from clcheck.model.creation import ACCESS, HOST_ACCESS, MEMORY_TYPES, CreateImage, CreateSubBuffer, ImageDescription
from clcheck.model.freeing import Free, Unmap
from clcheck.model.objects import FLAGS, MAPS, ORIGIN, ROOT, SIZE, Object
from clcheck.model.opencl import cl
from clcheck.model.trace import Query
from clcheck.model.world import Tag

FOREIGN = "clCreateFrom.*|clCreatePipe|clImportMemory.*"


def _inherited_flags(flags: int, parent: Object) -> int:
    return sum((parent.flags & group for group in (ACCESS, HOST_ACCESS) if not flags & group), flags)


def _image_words(image: ImageDescription, element_size: int, image_format: int = 0) -> list[int]:
    """A mipmapped image's origin also holds a level, so its extent is left unknown."""
    extent = [0, 0, 0] if image.mip_levels > 1 else [*image.sides.values(), 1, 1][:3]
    return [*extent, element_size, image_format]


@before("clCreateBuffer.*")
def track_buffer(call: Call) -> None:
    tag = Tag("memory", call.context, "buffer")
    create(call, result(call), tag, call.subject, {SIZE: call["size"], FLAGS: call["flags"]})


@before("clCreateSubBuffer")
def track_sub_buffer(call: CreateSubBuffer) -> None:
    if call.window:
        parent, (origin, size) = call.objects["buffer"], call.window
        fields = {SIZE: size, ORIGIN: origin, ROOT: parent.ref, FLAGS: _inherited_flags(call["flags"], parent)}
        create(call, result(call), Tag("memory", call.context, "sub-buffer"), parent, fields)


@before("clCreateImage.*")
def track_image(call: CreateImage) -> None:
    image, parent, fields = call.image, call.subject, {FLAGS: call["flags"]}
    if call.base:
        parent = call.base
        fields = {FLAGS: _inherited_flags(call["flags"], parent), ROOT: parent.ref}
    tag = Tag("memory", call.context, image.type if image.type and image.type.startswith("image") else "image")
    words = _image_words(image, call.element_size, call.format[0] << 32 | call.format[1])
    store_extra(call, create(call, result(call), tag, parent, fields), words)


@before(FOREIGN)
def await_foreign_memory(call: Call) -> None:
    follow_up(call)


@after(FOREIGN)
def track_foreign_memory(call: Call) -> None:
    """Only the driver knows what a graphics object is."""
    if call.status:
        return
    call.trace.reusable = False
    handle = int(result(call))

    def ask(function: str, *names: int) -> list[int]:
        return [as_number(each) or 0 for each in call.ask_all([Query(function, (handle, n)) for n in names])]

    type_number, size, flags = ask("clGetMemObjectInfo", cl.MEM_TYPE, cl.MEM_SIZE, cl.MEM_FLAGS)
    type_name = MEMORY_TYPES.get(type_number, "image")
    record = create(call, handle, Tag("memory", call.context, type_name), call.subject, {SIZE: size, FLAGS: flags})
    if type_name.startswith("image"):
        sides = (cl.IMAGE_WIDTH, cl.IMAGE_HEIGHT, cl.IMAGE_DEPTH, cl.IMAGE_ARRAY_SIZE)
        width, height, depth, array_size, element_size = ask("clGetImageInfo", *sides, cl.IMAGE_ELEMENT_SIZE)
        image = ImageDescription(type_name, width, height, depth, array_size, 0, 0)
        store_extra(call, record, _image_words(image, element_size))


@before("clSVMAlloc(ARM)?|cl(Host|Device|Shared)MemAllocINTEL")
def track_allocation(call: Call) -> None:
    tag = Tag("SVM allocation", call.context)
    record = create(call, result(call), tag, call.subject, {SIZE: call["size"], FLAGS: call.get("flags")})
    on_success(call, lib.OP_SPAN, record, call["size"])


@before(Free.functions)
def free_allocations(call: Free) -> None:
    if not call.bad_handles and not call.get("pfn_free_func"):
        for allocation in call.allocations:
            if allocation.referenced and not allocation.offset:
                release(call, allocation)


@before("clEnqueue(MapBuffer|MapImage|SVMMap(ARM)?)")
def track_mapping(call: Call) -> None:
    if "svm_ptr" in call:
        memory, pointer = call.find_allocation(call["svm_ptr"]), call["svm_ptr"]
    else:
        memory, pointer = call.objects["buffer" if "buffer" in call else "image"], result(call)
    if memory.needs_mapping:
        create(call, on_success(call, lib.OP_MIX, pointer, memory.ref), Tag("mapping"), None)
        on_success(call, lib.OP_INCREASE, memory.record, 1, MAPS)


@before(Unmap.functions)
def end_mapping(call: Unmap) -> None:
    if call.mapping.referenced:
        on_success(call, lib.OP_RELEASE, call.mapping.record)
        on_success(call, lib.OP_INCREASE, call.memory.record, -1, MAPS)
