"""Builds log records and files for the tests of reports."""

import json
from collections import Counter

HEAD = {"schema": 1, "timestamp": "2026-05-04T10:20:30.000000Z"}
RESOURCES = ("constant_bytes", "constant_args", "work_group_size", "local_bytes")


def frame(function="main", file="docking.c", line=140, **fields):
    return {"function": function, "file": file, "line": line, "module": "/opt/dock", **fields}


def violation(id="a1", **fields):
    usual = {"level": "error", "rule": "constant-arg-size", "message": "too big", "kernel": "score", "stack": [frame()]}
    return {"event": "violation", **HEAD, "id": id, **usual, **fields}


def device(name, *failed, target=True, limit=256):
    return {"name": name, "target": target, "limits": dict.fromkeys(RESOURCES, limit), "failed": list(failed)}


def kernel(name, *devices, peak=64):
    use = dict.fromkeys(RESOURCES, peak)
    return {"event": "kernel", **HEAD, "kernel": name, "launches": 2, "peak": use, "devices": list(devices)}


def run(*records, **fields):
    """The records with the summary that agrees with them."""
    found = [record for record in records if record["event"] == "violation"]
    levels = Counter({record["id"]: record["level"] for record in found}.values())
    summary = {
        "event": "summary",
        **HEAD,
        **{f"{level}s": levels[level] for level in ("error", "warning", "note")},
        "counts": dict(Counter(record["id"] for record in found)),
        "launches": 5,
        "processes": 1,
        "exit_status": int(levels["error"] > 0),
    }
    return [*records, {**summary, **fields}]


def full_run(text):
    """A run with every field, and `text` in each one that holds free text."""
    stack = [frame(text, text), frame(text, None, None, module=text, offset=16, library=False)]
    words = dict.fromkeys(("rule", "call", "message", "hint", "detail", "kernel", "arg", "device", "target"), text)
    finding = violation(
        **words,
        arg_index=2,
        actual=2**1100 + 1,
        limit=2**64 + 1,
        pid=7,
        host=text,
        test=text,
        stack=stack,
        also=[{"name": text, "limit": 1}],
        related=[{"label": text, "stack": stack}],
    )
    lists = {field: [text] for field in ("unchecked", "unused_suppressions", "targets", "command")}
    return run(finding, kernel(text, device(text, text)), **lists, host=text, suppressed=1, failures=[])


def encode(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()
