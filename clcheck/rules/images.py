"""Creating images."""

from collections.abc import Iterator

from clcheck.model.creation import CreateImage
from clcheck.model.opencl import constant_name
from clcheck.model.transfer import Transfer
from clcheck.rules.api import Problem, over_all, rule

DESCRIPTOR = "INVALID_IMAGE_DESCRIPTOR"


def _limit_name(image_type: str, side: str) -> str:
    if side == "array_size":
        return "image_max_array_size"
    if image_type == "image1d_buffer":
        return "image_max_buffer_size"
    return f"image{'3d' if image_type == 'image3d' else '2d'}_max_{side}"


def _is_described(call: CreateImage) -> bool:
    return ("image_desc" not in call or bool(call["image_desc"])) and (call.image.type or "").startswith("image")


@rule("image-size", on=CreateImage, code="INVALID_IMAGE_SIZE")
def image_size(call: CreateImage) -> Iterator[Problem]:
    """A side of an image is 0, or over the limit of every device of its context."""
    if not _is_described(call):
        return
    image = call.image
    for side, length in image.sides.items():
        field = _limit_name(image.type or "", side)
        if not length and not (image.memory and call.find(image.memory).is_image):  # a plane has its image's size
            yield Problem(f"the image's {side} is 0", "each side needs at least 1", f"image_{side}", actual=0, limit=1)
        elif breach := over_all(length, call, lambda each: getattr(each, field)):  # noqa: B023
            hint = f"ask for CL_DEVICE_{field.upper()}; tile the image, or use a buffer"
            yield Problem(f"the image's {side} is {length:,}; {breach}", hint, f"image_{side}", breach)


def _format_name(call: CreateImage) -> str:
    return " / ".join((constant_name(each) if 0x10B0 <= each <= 0x10FF else None) or hex(each) for each in call.format)


@rule("image-format", on=CreateImage, code="INVALID_IMAGE_FORMAT_DESCRIPTOR")
def image_format(call: CreateImage) -> Iterator[Problem]:
    """An image's format is missing or malformed. One that the device merely lacks is a warning."""
    if not call["image_format"]:
        yield Problem("image_format is NULL", "pass a channel order and a channel type", "image_format")


@image_format.also(on=CreateImage, refused=True)
def _refused_format(call: CreateImage) -> Iterator[Problem]:
    hint = "pick one that clGetSupportedImageFormats lists for these flags"
    if call.was_refused_with("IMAGE_FORMAT_NOT_SUPPORTED"):
        yield Problem(
            f"no device of the context has the format {_format_name(call)}", hint, "image_format", level="warning"
        )
    elif call.was_refused_with("INVALID_IMAGE_FORMAT_DESCRIPTOR"):
        yield Problem(f"{_format_name(call)} is not a valid image format here", hint, "image_format")


@image_format.also(on=Transfer)
def _copy_between_formats(call: Transfer) -> Iterator[Problem]:
    if len(call.boxes) == 2:
        source, destination = (box.memory.image_format for box in call.boxes)
        if source and destination and source != destination:
            message = "src_image and dst_image have different formats"
            yield Problem(message, "convert with a kernel", "dst_image", code="IMAGE_FORMAT_MISMATCH")


@rule("image-descriptor", on=CreateImage, code=DESCRIPTOR)
def image_descriptor(call: CreateImage) -> Iterator[Problem]:
    """An image's type, pitches or buffer do not fit together."""
    if not _is_described(call):
        what = "has no valid image_type" if call["image_desc"] else "is NULL"
        yield Problem(f"image_desc {what}", "zero the struct, then set the type and the sides", "image_desc")
        return
    image, code = call.image, None if "image_desc" in call else "INVALID_IMAGE_SIZE"
    element = call.element_size if call["image_format"] else 0
    row = image.width * element
    rows = image.height if "height" in image.sides else 1
    is_layered = "depth" in image.sides or "array_size" in image.sides
    if not call["host_ptr"] and not image.memory and not call.get("properties"):
        if image.row_pitch or (is_layered and image.slice_pitch):
            yield Problem(
                "a pitch is given without a host pointer", "set both pitches to 0", "image_row_pitch", code=code
            )
    elif element and image.row_pitch and (image.row_pitch < row or image.row_pitch % element):
        message = f"the row pitch of {image.row_pitch:,} bytes does not suit {image.width:,} pixels of {element} bytes"
        yield Problem(
            message,
            "it is in bytes; 0 means tightly packed",
            "image_row_pitch",
            actual=image.row_pitch,
            limit=row,
            code=code,
        )
    elif is_layered and image.slice_pitch and image.slice_pitch < (least := (image.row_pitch or row) * rows):
        message = f"the slice pitch of {image.slice_pitch:,} bytes is less than the {least:,} of a slice"
        yield Problem(
            message,
            "it is in bytes; 0 means tightly packed",
            "image_slice_pitch",
            actual=image.slice_pitch,
            limit=least,
            code=code,
        )
    if image.memory:
        memory, needed = call.find(image.memory), (image.row_pitch or row) * rows
        if memory.kind != "memory" or not memory.usable:
            yield Problem(
                "image_desc names a buffer that does not exist",
                "zero the struct first",
                "image_desc",
                history=memory.history,
            )
        elif memory.is_buffer and not is_layered and needed > memory.size:
            message = f"the image needs {needed:,} bytes; its buffer has {memory.size:,}"
            yield Problem(
                message, "enlarge the buffer", "image_desc", actual=needed, limit=memory.size, history=memory.history
            )
    elif image.type == "image1d_buffer":
        yield Problem("an image1d_buffer is described without a buffer", "set image_desc.buffer", "image_desc")
