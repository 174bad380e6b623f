"""Reads the output of clinfo --json."""

import json
import re
from typing import Any

from clcheck.errors import UsageError

_DEVICE_KEY = re.compile(r'"CL_DEVICE_\w+"\s*:')


def is_clinfo_json(text: str) -> bool:
    return re.search(r'"online"\s*:\s*\[', text) is not None


def _load(text: str) -> Any:
    decoder = json.JSONDecoder(strict=False)  # clinfo does not escape control characters
    try:
        return decoder.raw_decode(text)[0]
    except json.JSONDecodeError as error:
        # A dump that was cut off is whole up to its last key.
        last = max((key.start() for key in _DEVICE_KEY.finditer(text)), default=0)
        if error.pos < last:
            raise
        try:
            return decoder.decode(text[:last].rstrip().removesuffix(",") + "}]}]}")
        except json.JSONDecodeError:
            raise error from None


def _objects(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise UsageError("it is not laid out as 'clinfo --json' prints it")
    return value


def _failed(answer: object) -> bool:
    """clinfo puts a message in angle brackets in place of an answer that it did not get."""
    return isinstance(answer, str) and answer.startswith("<")


def read_devices(text: str) -> list[dict[str, object]]:
    """Each device's answers, by query. `text` starts with the JSON value."""
    [document] = _objects([_load(text)])
    platforms = _objects(document.get("platforms", []))
    devices: list[dict[str, object]] = []
    for index, listing in enumerate(_objects(document.get("devices"))):
        platform = platforms[index].get("CL_PLATFORM_NAME") if index < len(platforms) else None
        for device in filter(None, _objects(listing.get("online", []))):
            answers = {query: answer for query, answer in device.items() if not _failed(answer)}
            devices.append({**answers, "CL_PLATFORM_NAME": platform})
    return devices
