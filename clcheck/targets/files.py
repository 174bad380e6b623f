"""Reads targets from a file: a profile, or clinfo's output as people paste it."""

import io
import json
import re
from pathlib import Path

from clcheck.errors import UsageError
from clcheck.targets import clinfo_json, clinfo_text, stored
from clcheck.targets.descriptions import from_answers, name_for
from clcheck.targets.making import Description, make_profile

# clinfo prints about 15 KiB a device.
MAX_BYTES = 2 << 20
MAX_DEVICES = 128

_JSON_START = re.compile(r"""^(?:[^\S\n]|[`'"])*(\{\s*"|\[\s*\{)""", re.MULTILINE)


def read_text(path: str) -> str:
    """The file's text, with any line ending as a newline."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read it: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"it is over {MAX_BYTES >> 20} MiB, too large for a profile or the output of clinfo")
    return io.StringIO(data.decode(json.detect_encoding(data), errors="replace"), newline=None).read()


def _from_json_start(text: str) -> str:
    """`text` without Markdown's quote marks, and without a prompt or a fence before its JSON."""
    text = re.sub(r"^[ \t]*>[> ]*", "", text, flags=re.MULTILINE).replace("\N{NO-BREAK SPACE}", " ")
    start = _JSON_START.search(text)
    return text[start.start(1) :] if start else text


def _parse(text: str, path: str) -> list[Description]:
    stem = Path(path).stem
    is_dump = clinfo_json.is_clinfo_json(text)
    if is_dump or stored.is_profile(text):
        document = _from_json_start(text)
        try:
            if not is_dump:
                return stored.read_descriptions(document, fallback_name=name_for(stem) or "device", source=path)
            devices = clinfo_json.read_devices(document)
        except json.JSONDecodeError as error:
            line = error.lineno + text.count("\n") - document.count("\n")
            raise UsageError(f"line {line} is not valid JSON: {error.msg.removesuffix(' at')}") from None
        except (RecursionError, ValueError):
            raise UsageError("its JSON is nested too deeply, or holds a number that is too long") from None
    else:
        devices = clinfo_text.read_devices(text)
    return [from_answers(each, fallback_name=stem, source=path) for each in devices]


def _why_no_limits(text: str) -> str:
    if not text.strip():
        return "it is empty"
    if re.search(r'(Number of platforms:?|#PLATFORMS)\s+0\b|"platforms"\s*:\s*\[\s*\]', text):
        return "it holds no device limits: clinfo found no OpenCL platform on that machine"
    return "it holds no device limits; expected a profile, or the full output of clinfo (not of 'clinfo -l')"


def read_file(path: str) -> list[Description]:
    try:
        text = read_text(path)
        devices = _parse(text, path)
        if len(devices) > MAX_DEVICES:
            raise UsageError(f"it lists {len(devices):,} devices, and at most {MAX_DEVICES} are read from one file")
        # Making the profiles here lets a message about an impossible limit name the file.
        for each in devices:
            make_profile(**each, is_target=True)
        if all(limit is None for each in devices for limit in each["limits"].values()):
            raise UsageError(_why_no_limits(text))
    except UsageError as error:
        raise UsageError(f"target file {path}: {error}") from None
    return devices
