"""Runs many small cases in one program, and holds the findings of each against its comment.

A scene is one line of C. After `//` come its findings, joined by ` + `; a line without them has to be clean, so the
driver has to accept it too. A finding is `[LEVEL:]RULE [ACTUAL/LIMIT] ['TEXT' ...]`, where each text is part of
its message, its hint or its detail, or one of the labels of its related places.
"""

import re
import shlex
from pathlib import Path

from harness import check, compile_main

from clcheck.rules.catalogue import load_rules

HELPERS = Path(__file__).with_name("scenes.h")


def line_of(stack):
    return next(each["line"] for each in stack if each["function"] == "main")


def _differences(finding, expected):
    name, *details = shlex.split(expected)
    level, _, rule = name.rpartition(":")
    if (finding["rule"], finding["level"]) != (rule, level or load_rules()[rule].level):
        return [name]
    labels = [each["label"] + ":" for each in finding.get("related") or ()]
    text = " ".join([*(finding.get(each) or "" for each in ("message", "hint", "detail")), *labels])
    figures = f"{finding.get('actual')}/{finding.get('limit')}"
    return [each for each in details if (each != figures if re.fullmatch(r"\d+/\d+", each) else each not in text)]


def play(folder, scenes, *options, flags=(), env=None, before="", mode="block"):
    """Plays them with and without clearances, and returns the last run. Errors are blocked, since drivers crash."""
    lines = [each.strip() for each in scenes.strip().splitlines()]
    body = "\n".join(lines) + "\nclFinish(queue);"
    app = compile_main(folder, body, *flags, before=f'#include "{HELPERS}"\n{before}')
    for switch in (["--no-clearances"], []):
        run = check(folder, app, f"--on-violation={mode}", *switch, *options, env=env)
        found = [[] for _ in range(len(lines) + 1)]
        for finding in run.violations:
            found[line_of(finding["stack"]) - 1].append(finding)
        wrong = []
        for line, findings in zip([*lines, ""], found, strict=True):
            expected = list(filter(None, line.partition("// ")[2].split(" + ")))
            if len(expected) != len(findings) or any(map(_differences, findings, expected)):
                wrong.append(f"{line}\n  drew {[(e['level'], e['rule'], e['message'], e['hint']) for e in findings]}")
        assert run.status in (0, 1), run.stderr[-500:]
        assert not wrong, "\n".join([f"{len(wrong)} differ, with {switch}:", *wrong[:5]])
    return run
