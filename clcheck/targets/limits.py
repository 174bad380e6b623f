"""The limits that a profile holds, and the values that each can take."""

from collections.abc import Mapping

from clcheck.model.profile import Profile

Limit = int | bool | tuple[int, ...]

_MAIN = (
    "max_work_group_size",
    "max_work_item_sizes",
    "max_constant_buffer_size",
    "max_constant_args",
    "local_mem_size",
    "max_parameter_size",
    "max_mem_alloc_size",
    "mem_base_addr_align",
    "address_bits",
    "non_uniform_work_group_support",
    "image2d_max_width",
    "image2d_max_height",
)
_OPTIONAL = (
    "image3d_max_width",
    "image3d_max_height",
    "image3d_max_depth",
    "image_max_array_size",
    "image_max_buffer_size",
    "max_work_group_size_amd",
)
QUERIES: Mapping[str, str] = {field: f"CL_DEVICE_{field.upper()}" for field in _MAIN + _OPTIONAL}

# A device answers 0 to these when it lacks the feature.
_FEATURES = {"local_mem_size", "image2d_max_width", "image2d_max_height", *_OPTIONAL}
_CL_UINT = {"max_constant_args", "mem_base_addr_align"}

MINIMUM = "opencl-minimum"


def checked(field: str, value: object) -> Limit | None:
    """`value` as the profile holds it, or None if it states no limit. ValueError says why it is impossible."""
    if value is None:
        return None
    if field == "non_uniform_work_group_support":
        if not isinstance(value, int) or value not in (0, 1):
            raise ValueError("it must be true or false")
        return bool(value)
    if field == "max_work_item_sizes":
        if not isinstance(value, list | tuple) or len(value) < 3:
            raise ValueError("it must list a size for each of at least 3 dimensions")
        return tuple(_size(field, each) for each in value)
    return _size(field, value) or None


def _size(field: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise ValueError("it must be a whole number, in plain digits")
    if value < 0:
        raise ValueError("a limit cannot be negative (the program that printed it may have kept it in a 32-bit int)")
    if value == 0 and field not in _FEATURES:
        raise ValueError("it must be at least 1")
    if value >= 1 << (32 if field in _CL_UINT else 63):
        raise ValueError("no device has a limit so large (it may be a negative number printed as unsigned)")
    if field == "address_bits" and value not in (32, 64):
        raise ValueError("it must be 32 or 64")
    if field == "mem_base_addr_align" and (value < 8 or value.bit_count() != 1):
        raise ValueError("it counts bits, and must be a power of two from 8 up")
    return value


def unknown_limits(profile: Profile) -> list[str]:
    """The queries of the main limits that `profile` lacks, and that therefore stay unchecked."""
    if profile.name == MINIMUM:
        return []
    return [QUERIES[field] for field in _MAIN if getattr(profile, field) is None]
