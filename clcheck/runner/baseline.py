"""Baselines: files that list the findings a project has accepted."""

import json
import os
from collections.abc import Iterable, Mapping

from clcheck.errors import UsageError

SCHEMA = 1
LARGEST_FILE = 64 << 20


def read_baseline(path: str) -> dict[str, str]:
    """The rule of each finding, by its id. A log serves as well."""
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read the baseline {path}: {error.strerror}; --write-baseline makes one") from None
    if len(data) > LARGEST_FILE:
        raise UsageError(f"the baseline {path} is larger than {LARGEST_FILE:,} bytes")
    try:
        text = data.decode(json.detect_encoding(data)).lstrip()
        first, end = json.JSONDecoder().raw_decode(text)
        if first["schema"] != SCHEMA:
            raise UsageError(f"the baseline {path} has schema {first['schema']}; this clcheck reads {SCHEMA}")
        if "event" in first:
            records = map(json.loads, filter(str.strip, text.split("\n")))
            entries = [each for each in records if each["event"] == "violation"]
        else:
            entries = first["findings"] if not text[end:].strip() else json.loads(text)
        return {str(each["id"]): str(each.get("rule")) for each in entries}
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the baseline {path} is not valid JSON: {error}") from None
    except (LookupError, TypeError):
        raise UsageError(f"{path} is neither a baseline nor a log of clcheck") from None


def check_writable(path: str) -> None:
    if os.path.exists(path) and os.path.getsize(path):
        read_baseline(path)  # anything else there is not ours to replace
    if not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise UsageError(f"cannot write the baseline {path}: its directory is missing or read-only")


def write_baseline(path: str, entries: Iterable[Mapping[str, object]]) -> None:
    """One sorted line a finding, so that changes review well."""
    lines = ",\n".join(sorted(f"  {json.dumps(each)}" for each in entries))
    path = os.path.realpath(path)
    draft = f"{path}.{os.getpid()}.tmp"
    with open(draft, "x", encoding="ascii") as file:
        file.write(f'{{"schema": {SCHEMA}, "findings": [\n{lines}\n]}}\n')
    os.replace(draft, path)
