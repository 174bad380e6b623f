"""The profile file: devices' descriptions as JSON."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, cast

from clcheck.errors import UsageError, suggestion
from clcheck.targets.limits import QUERIES
from clcheck.targets.making import Description, parse_version

SCHEMA = 1

_TEXTS = ("name", "device", "device_type", "vendor", "platform", "driver", "version", "source", "note")
# 'clcheck devices --json' adds these for its readers. They are worked out afresh, never read back.
_LISTED_ONLY = ("installed", "derived")


def is_profile(text: str) -> bool:
    return re.search(r'"(schema|limits|CL_DEVICE_\w+)"\s*:', text) is not None


def dumps(devices: Iterable[Mapping[str, object]]) -> str:
    entries = [{key: value for key, value in each.items() if value != ""} for each in devices]
    return json.dumps({"schema": SCHEMA, "devices": entries}, indent=2) + "\n"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise UsageError(f"the key {key!r:.60} appears twice in one object")
        result[key] = value
    return result


def _whole_if_possible(text: str) -> int | float:
    """Some JSON writers spell 65536 as 65536.0."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _check_keys(entry: Mapping[str, object], known: Collection[str], what: str) -> None:
    for key in entry:
        if key not in known:
            if key in QUERIES.values():
                advice = "; limits belong in the object 'limits'"
            elif key.lower() in QUERIES and what == "limit":
                advice = f"; did you mean {QUERIES[key.lower()]!r}?"
            else:
                advice = suggestion(key[:60], known) or f"; the known ones are {', '.join(known)}"
            raise UsageError(f"unknown {what} {key!r:.60}{advice}")


def _without_schema(document: dict[str, Any]) -> dict[str, Any]:
    schema = document.get("schema", SCHEMA)
    if type(schema) is not int or schema != SCHEMA:
        raise UsageError(f"its schema is {schema!r:.60}, and this version of clcheck reads schema {SCHEMA}")
    return {key: value for key, value in document.items() if key != "schema"}


def _description(entry: object, fallback_name: str, source: str) -> Description:
    if not isinstance(entry, dict):
        raise UsageError(f"a device must be an object with 'limits', not {entry!r:.60}")
    entry = {key: value for key, value in _without_schema(entry).items() if key not in _LISTED_ONLY}
    if "devices" in entry:
        raise UsageError("'devices' belongs at the top level")
    _check_keys(entry, (*_TEXTS, "groups", "limits", "schema", "devices"), "key")
    entry = {key: value for key, value in entry.items() if value is not None}
    for key in _TEXTS:
        if not isinstance(entry.get(key, ""), str):
            raise UsageError(f"{key!r} must be text in quotes, not {entry[key]!r:.60}")
    if entry.get("version") and not parse_version(entry["version"]):
        raise UsageError(f"'version' must start like 'OpenCL 1.2', not {entry['version']!r:.60}")
    groups = entry.get("groups", [])
    if not isinstance(groups, list) or not all(isinstance(each, str) for each in groups):
        raise UsageError(f"'groups' must be a list of names, not {groups!r:.60}")
    if not isinstance(entry.get("limits"), dict):
        raise UsageError("a device has no limits: it needs an object 'limits', keyed by CL_DEVICE_* names")
    _check_keys(entry["limits"], list(QUERIES.values()), "limit")
    entry["name"] = entry.get("name", "").strip() or fallback_name
    entry.setdefault("source", source)
    return cast(Description, entry)


def read_descriptions(text: str, *, fallback_name: str, source: str) -> list[Description]:
    """The devices of a profile file, a list of devices or a single one. `text` starts with the JSON value."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=_whole_if_possible)
    document, end = decoder.raw_decode(text)
    if is_profile(text[end:]):
        raise json.JSONDecodeError("Several devices must be in one list", text, end)
    if isinstance(document, dict) and "devices" in document:
        _check_keys(_without_schema(document), ("schema", "devices"), "key")
        document = document["devices"]
    entries = document if isinstance(document, list) else [document]
    return [_description(entry, fallback_name, source) for entry in entries]
