"""Baselines: files that list the findings a project has accepted."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from clcheck.errors import UsageError

SCHEMA = 1
KEYS = {"schema", "findings"}
LARGEST_FILE = 64 << 20
NOT_SPACE = re.compile(r"\S")


def _documents(path: str) -> list[Any]:
    """The JSON values in a file: one in a baseline, and one a line in a log."""
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read the baseline {path}: {error.strerror}; --write-baseline makes one") from None
    if len(data) > LARGEST_FILE:
        raise UsageError(f"the baseline {path} is larger than {LARGEST_FILE:,} bytes")
    documents, position = [], 0
    try:
        text = data.decode(json.detect_encoding(data))
        while start := NOT_SPACE.search(text, position):
            document, position = json.JSONDecoder().raw_decode(text, start.start())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the baseline {path} is not valid JSON: {error}") from None
    return documents


def _entries(path: str, document: Any) -> list[Any]:
    if document["schema"] != SCHEMA:
        raise UsageError(f"the baseline {path} has schema {document['schema']!r}; this clcheck reads {SCHEMA}")
    entries = [document] * (document["event"] == "violation") if "event" in document else document["findings"]
    if not isinstance(entries, list) or not all(isinstance(each["id"], str) for each in entries):
        raise TypeError
    return entries


def read_baseline(path: str) -> dict[str, str]:
    """The rule of each finding, by its id. A log or a JSON report serves as well."""
    documents = _documents(path)
    if not documents:
        raise UsageError(f"the baseline {path} is empty; --write-baseline fills it")
    try:
        return {each["id"].strip(): str(each.get("rule")) for part in documents for each in _entries(path, part)}
    except (LookupError, TypeError):
        raise UsageError(
            f"{path} is no baseline of clcheck: it needs a 'schema', and 'findings' that each have a string as 'id'"
        ) from None


def check_writable(path: str) -> None:
    if os.path.exists(path) and (not os.path.isfile(path) or os.path.getsize(path)):
        try:
            is_baseline = os.path.isfile(path) and all(set(each) == KEYS for each in _documents(path))
        except (UsageError, TypeError):
            is_baseline = False
        if not is_baseline:
            raise UsageError(f"{path} exists and is not a baseline; remove it, or name another file")
    if not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise UsageError(f"cannot write the baseline {path}: its directory is missing or read-only")


def write_baseline(path: str, entries: Iterable[Mapping[str, object]]) -> None:
    """One sorted line a finding, so that changes review well."""
    lines = ",\n".join(sorted(f"  {json.dumps(each)}" for each in entries))
    path = os.path.realpath(path)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "x", encoding="ascii") as file:
            file.write(f'{{"schema": {SCHEMA}, "findings": [\n{lines}\n]}}\n')
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
