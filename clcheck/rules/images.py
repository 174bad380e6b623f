"""The sizes, formats and descriptions of images."""

from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.creation import PACKED_BYTES, CreateImage
from clcheck.model.opencl import cl, constant_name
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
        if not length and not (call.base and call.base.is_image):  # a plane has its image's size
            yield Problem(f"the image's {side} is 0", "each side needs at least 1", f"image_{side}", actual=0, limit=1)
        elif breach := over_all(length, call, lambda each: getattr(each, field)):  # noqa: B023
            hint = f"ask for CL_DEVICE_{field.upper()}; tile the image, or use a buffer"
            yield Problem(f"the image's {side} is {length:,}; {breach}", hint, f"image_{side}", breach)


@image_size.also(refused=True)
def _refused_for_size(call: Call) -> Iterator[Problem]:
    if call.name == "clCreateImage3D" and call.was_refused_with("INVALID_IMAGE_SIZE") and call["image_depth"] == 1:
        yield Problem("the image's depth is 1", "clCreateImage3D needs at least 2", "image_depth", actual=1, limit=2)
    elif "command_queue" in call and call.was_refused_with("INVALID_IMAGE_SIZE"):
        hint = "creation needs only one device of the context to take an image; hold it against this one's limits too"
        yield Problem(f"an image is too large for {call.devices[0].name}", hint)


def _format_name(call: CreateImage) -> str:
    return " / ".join((constant_name(each) if 0x10B0 <= each <= 0x10FF else None) or hex(each) for each in call.format)


def _is_malformed(order: int, data_type: int) -> bool:
    """By the specification. Vendors have more formats, so this only explains a refusal."""
    if order not in range(0x10B0, 0x10D0) or data_type not in range(0x10D0, 0x10F0):
        return True
    if data_type in PACKED_BYTES or order in (cl.RGB, cl.RGBx):
        orders = (cl.RGBA,) if data_type == cl.UNORM_INT_101010_2 else (cl.RGB, cl.RGBx)
        return data_type not in PACKED_BYTES or order not in orders
    return False


@rule("image-format", on=CreateImage, code="INVALID_IMAGE_FORMAT_DESCRIPTOR")
def image_format(call: CreateImage) -> Iterator[Problem]:
    """An image's format is missing or malformed. One that the device merely lacks is a warning."""
    if not call["image_format"]:
        yield Problem("image_format is NULL", "pass a channel order and a channel type", "image_format")


@image_format.also(refused=True)
def _refused_format(call: Call) -> Iterator[Problem]:
    hint = "pick one that clGetSupportedImageFormats lists for these flags"
    is_lacking = call.was_refused_with("IMAGE_FORMAT_NOT_SUPPORTED")
    if not isinstance(call, CreateImage):
        if is_lacking and "command_queue" in call:
            yield Problem(f"{call.devices[0].name} does not have the format of an image", hint, level="warning")
        return
    # PoCL gives CL_INVALID_OPERATION for a format that it lacks.
    if call.was_refused_with("INVALID_OPERATION") and not call.base:
        is_lacking = any(each.image2d_max_width for each in call.devices)
    if call.was_refused_with("INVALID_IMAGE_FORMAT_DESCRIPTOR") or (is_lacking and _is_malformed(*call.format)):
        yield Problem(f"{_format_name(call)} is not a valid image format here", hint, "image_format")
    elif is_lacking:
        message = f"no device of the context has the format {_format_name(call)}"
        yield Problem(message, hint, "image_format", level="warning")


@image_format.also(on=Transfer)
def _copy_between_formats(call: Transfer) -> Iterator[Problem]:
    if len(call.boxes) == 2:
        source, destination = (box.memory.image_format for box in call.boxes)
        if source and destination and source != destination:
            message = "src_image and dst_image have different formats"
            yield Problem(message, "convert with a kernel", "dst_image", code="IMAGE_FORMAT_MISMATCH")


def _pitch_problem(call: CreateImage, row: int, rows: int) -> Problem | None:
    """`row` is the bytes of a row's pixels, or 0 for a vendor's own format."""
    image, hint = call.image, "it is in bytes; 0 means tightly packed"
    row_pitch, slice_pitch = image.row_pitch or row, image.slice_pitch if image.is_layered else 0
    if not call["host_ptr"] and not call.base and not call.get("properties"):
        problem = Problem("a pitch is given without a host pointer", "set both pitches to 0", "image_row_pitch")
        return problem if image.row_pitch or slice_pitch else None
    if row and (row_pitch < row or row_pitch % call.element_size):
        message = f"the row pitch of {row_pitch:,} bytes does not suit {image.width:,} pixels of {call.element_size}"
        return Problem(message, hint, "image_row_pitch", actual=row_pitch, limit=row)
    if slice_pitch and slice_pitch < row_pitch * rows:
        message = f"the slice pitch of {slice_pitch:,} bytes is less than the {row_pitch * rows:,} of a slice"
        return Problem(message, hint, "image_slice_pitch", actual=slice_pitch, limit=row_pitch * rows)
    if slice_pitch and row_pitch and slice_pitch % row_pitch:
        message = f"the slice pitch of {slice_pitch:,} bytes is not a multiple of the row pitch of {row_pitch:,}"
        return Problem(message, hint, "image_slice_pitch", actual=slice_pitch, limit=row_pitch)
    return None


@rule("image-descriptor", on=CreateImage, code=DESCRIPTOR)
def image_descriptor(call: CreateImage) -> Iterator[Problem]:
    """An image's type, pitches or buffer do not fit together."""
    if not _is_described(call):
        what = "has no valid image_type" if call["image_desc"] else "is NULL"
        yield Problem(f"image_desc {what}", "zero the struct, then set the type and the sides", "image_desc")
        return
    image, base = call.image, call.base
    row = image.width * call.element_size if call["image_format"] else 0
    rows = image.height if "height" in image.sides else 1
    if problem := _pitch_problem(call, row, rows):
        yield problem._replace(code=None if "image_desc" in call else "INVALID_IMAGE_SIZE")
    elif base and base.is_buffer and not image.is_layered and (needed := (image.row_pitch or row) * rows) > base.size:
        message = f"the image needs {needed:,} bytes; its buffer has {base.size:,}"
        yield Problem(message, "enlarge the buffer", "image_desc", actual=needed, limit=base.size, history=base.history)
    elif image.type == "image1d_buffer" and not (base and (base.is_buffer or base.kind != "memory")):
        yield Problem("an image1d_buffer is described without a buffer", "set image_desc.buffer", "image_desc")


@image_descriptor.also(on=CreateImage, refused=True)
def _refused_description(call: CreateImage) -> Iterator[Problem]:
    """Extensions allow each of these."""
    image, base, message = call.image, call.base, None
    if image.mip_levels or image.samples:
        message = f"image_desc asks for {image.mip_levels:,} mip levels and {image.samples:,} samples"
    elif base and image.type not in ("image1d_buffer", "image2d"):
        message = f"image_desc names a buffer for an {image.type}"
    elif base and base.is_image and (image.width, image.height) != base.image_extent[:2]:
        message = f"the image is {image.width:,} x {image.height:,}, unlike the one that it is made from"
    if message:
        yield Problem(message, "zero the struct, then set only what this type of image has", "image_desc")
