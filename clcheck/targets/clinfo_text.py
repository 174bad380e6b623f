"""Reads the text forms of clinfo: the usual one, --raw, and that of AMD's program of the same name."""

import re
from collections.abc import Iterator

from clcheck.errors import UsageError
from clcheck.targets.limits import QUERIES, checked
from clcheck.targets.making import parse_version

_PLATFORM = "CL_PLATFORM_NAME"
_NAME = "CL_DEVICE_NAME"
_VERSION = "CL_DEVICE_VERSION"
_SIZES = QUERIES["max_work_item_sizes"]
_NON_UNIFORM = QUERIES["non_uniform_work_group_support"]
_FIELDS = {query: field for field, query in QUERIES.items()}

# A query's own name, which --raw prints, is a label too.
_TEXT_LABELS = {
    _PLATFORM: ["Platform Name"],
    _NAME: ["Device Name"],
    _VERSION: ["Device Version"],
    "CL_DEVICE_VENDOR": ["Device Vendor"],
    "CL_DEVICE_TYPE": ["Device Type"],
    "CL_DRIVER_VERSION": ["Driver Version"],
}
_LIMIT_LABELS = {
    "max_work_group_size": ["Max work group size"],
    "max_work_group_size_amd": ["Max work group size (AMD)"],
    "max_work_item_sizes": ["Max work item sizes", "CL_DEVICE_MAX_WORK_GROUP_SIZES"],  # its name from OpenCL 3.1
    "max_constant_buffer_size": ["Max constant buffer size", "Constant buffer size"],
    "max_constant_args": ["Max number of constant args"],
    "local_mem_size": ["Local memory size"],
    "max_parameter_size": ["Max size of kernel argument"],
    "max_mem_alloc_size": ["Max memory allocation"],
    "mem_base_addr_align": ["Alignment of base address", "Alignment (bits) of base address"],
    "address_bits": ["Address bits"],
    "non_uniform_work_group_support": ["Non-uniform work-groups"],
    "image2d_max_width": ["Max image 2D width"],
    "image2d_max_height": ["Max image 2D height"],
    "image3d_max_width": ["Max image 3D width"],
    "image3d_max_height": ["Max image 3D height"],
    "image3d_max_depth": ["Max image 3D depth"],
    "image_max_array_size": ["Max 1D or 2D image array size"],
    "image_max_buffer_size": ["Max size for 1D images from buffer"],
}
# The usual form joins an image's sides: 16384x16384.
_JOINED = {
    "max 2d image size": [QUERIES[f"image2d_max_{side}"] for side in ("width", "height")],
    "max 3d image size": [QUERIES[f"image3d_max_{side}"] for side in ("width", "height", "depth")],
}
# AMD's form has a line for each dimension, and names the device after its limits.
_DIMENSIONS = [f"max work items[{index}]" for index in range(3)]
_CLOSING = {"name:": _NAME, "vendor:": "CL_DEVICE_VENDOR", "version:": _VERSION}
# Labels of no interest that hold a wanted one, or that end a wanted text where line breaks were lost.
_IGNORED = [
    "Number of devices", "#DEVICES", "Platform Vendor", "Platform Version", "Board name", "Vendor ID",
    "Device Vendor ID", "CL_DEVICE_VENDOR_ID", "Device UUID", "Device Numeric Version", "Device OpenCL C Version",
    "CL_DEVICE_OPENCL_C_VERSION", "Device Profile", "CL_DEVICE_PROFILE", "Profile:", "Extensions:",
]  # fmt: skip

_KEYS = {
    **{label.lower(): query for query, labels in _TEXT_LABELS.items() for label in (query, *labels)},
    **{label.lower(): query for field, query in QUERIES.items() for label in (query, *_LIMIT_LABELS[field])},
    **{label: label for label in (*_JOINED, *_DIMENSIONS, *_CLOSING)},
    **{label.lower(): "" for label in _IGNORED},
}
_ANY_LABEL = "|".join(map(re.escape, sorted(_KEYS, key=len, reverse=True)))
_LABEL = re.compile(rf"(?<![^\W\d])(?<!_)(?:\[[\w.-]{{0,20}}/[\d*]+\] ?)?(?P<label>(?a:{_ANY_LABEL}))(?!\w)", re.I)
# What may stand before a label: a CI log's time, quote marks, list bullets, line numbers.
_MARGIN = re.compile(r"(?:[\d-]+T[\d:.]+Z)?[\W\d]*")
_FLAGS = {"yes": True, "cl_true": True, "no": False, "cl_false": False}


def _labelled(text: str) -> Iterator[tuple[int, str, str, bool]]:
    """The line number, key and value of each label, and whether the text ends within that value."""
    lines = text.split("\n")
    for number, raw in enumerate(lines, 1):
        line = " ".join(raw.split())
        found = list(_LABEL.finditer(line))
        # Many labels on a line mean that its breaks were lost. One or two within a line are prose.
        if len(found) < 3:
            found = [each for each in found[:1] if _MARGIN.fullmatch(line, 0, each.start())]
        ends = [each.start() for each in found[1:]] + [len(line)]
        for each, end in zip(found, ends, strict=False):
            value = line[each.end() : end].strip(" :=|`'\"")
            unfinished = number == len(lines) and end == len(line) and raw.endswith(value)
            yield number, _KEYS[each["label"].lower()], value, unfinished


def _numbers(value: str, count: int) -> list[int] | None:
    """`count` or more plain numbers from the start of `value`. None for 64 KiB, 65,536 and the like."""
    number = r"-?[0-9]{1,30}"
    separator = r"(?: ?[x/] ?|, | )"
    more = f"(?:{separator}{number}){{{count - 1},}}" if count > 1 else ""
    found = re.match(rf"{number}{more}(?![\w.]|[,' ]\d| (?i:[kmgt]i?b(ytes?)?|[kmg])\b)", value)
    return [int(each) for each in re.findall(number, found[0])] if found else None


def _may_be_cut(value: str) -> bool:
    """Whether a value that ends the text may have lost digits. The first digits of a limit are seldom round."""
    digits = re.search(r"(?<![0-9])[0-9]{1,30}$", value)
    return digits is not None and int(digits[0]) % 256 != 0


def _answers(key: str, value: str, unfinished: bool) -> dict[str, object]:
    """What one line says. ValueError says why it cannot be so."""
    if key in _TEXT_LABELS or key in _CLOSING:
        return {key: value} if value and not value.startswith("<") else {}
    if key == _NON_UNIFORM:
        flag = _FLAGS.get(value.lower().partition(" ")[0])
        return {} if flag is None else {key: flag}
    # Anything but a number is a failed query, '(n/a)', or the rest of a longer label.
    if not key or not re.match(r"[-\N{MINUS SIGN}]?\d", value):
        return {}
    queries = _JOINED.get(key, [key])
    numbers = _numbers(value.replace("\N{MINUS SIGN}", "-"), 3 if key == _SIZES else len(queries))
    if unfinished and (numbers is None or _may_be_cut(value)):
        return {}
    if numbers is None:
        raise ValueError("it must be in plain digits, as clinfo prints it")
    answers: dict[str, object] = {key: numbers} if key == _SIZES else dict(zip(queries, numbers, strict=False))
    for query, answer in answers.items():
        # One dimension's size has the same range as the size of a group.
        checked(_FIELDS.get(query, "max_work_group_size"), answer)
    return answers


def _has_limits(device: dict[str, object]) -> bool:
    return not device.keys().isdisjoint(_FIELDS)


def read_devices(text: str) -> list[dict[str, object]]:
    """Each device's answers, by query."""
    devices: list[dict[str, object]] = [{}]
    platform: dict[str, object] = {}
    for number, key, value, unfinished in _labelled(text):
        try:
            answers = _answers(key, value, unfinished)
        except ValueError as cause:
            raise UsageError(
                f"line {number} gives {key} as {value!r:.60}, but {cause}; "
                "correct the line, or remove it to leave that limit unchecked"
            ) from None
        if key in _CLOSING:
            # These words are common in the rest of a bug report, so they count only after a device's limits.
            if answers and _has_limits(devices[-1]):
                devices[-1].setdefault(_CLOSING[key], value)
            continue
        if key == _PLATFORM:
            platform = answers
        if key in (_PLATFORM, _NAME) or not devices[-1].keys().isdisjoint(answers):
            devices.append(dict(platform))
        devices[-1].update(answers)
    for device in devices:
        if all(key in device for key in _DIMENSIONS):
            device[_SIZES] = [device[key] for key in _DIMENSIONS]
    # The trailer about the NULL platform repeats devices' names, and nothing else of theirs.
    return [device for device in devices if _has_limits(device) or parse_version(str(device.get(_VERSION)))]
