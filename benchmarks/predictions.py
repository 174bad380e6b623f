"""Holds what clcheck predicts for a target, on PoCL, against what the real device did."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.launches import FAMILIES, Launch
from benchmarks.programs import CLCHECK, compile_program
from clcheck.targets import resolve

COLUMNS = ("launches", "failed", "predicted", "ran", "error", "warning")


class Trial(NamedTuple):
    family: str
    launch: Launch
    outcome: str  # on the real device: ran, wrong, crashed, or refused and the code
    findings: dict[str, str]  # the level of each rule that objects for the target


def _run(command: list[str], platform: str) -> str:
    environment = os.environ | {"EXAMPLE_PLATFORM": platform}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300).stdout.strip()


def _concerns(finding: dict[str, Any], target: str) -> bool:
    """Leaves out what only PoCL's own limits object to."""
    objectors = [finding.get("target"), *(each["name"] for each in finding.get("also") or ())]
    return target in objectors or f"{finding.get('device')} allows" not in finding["message"]


def _predict(command: list[str], target: str) -> dict[str, str]:
    with tempfile.NamedTemporaryFile("r") as log:
        _run([*CLCHECK, "run", "--target", target, "--on-violation=block", "--log", log.name, *command], "Portable")
        records = [each for each in map(json.loads, log) if each["event"] == "violation" and each["level"] != "note"]
    return {each["rule"]: each["level"] for each in records if _concerns(each, target)}


def _print(trials: list[Trial]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for trial in trials:
        levels = set(trial.findings.values())
        failed = trial.outcome != "ran"
        columns = ["failed", *["predicted"] * bool(levels)] if failed else ["ran", *sorted(levels)[:1]]
        counts.update((row, column) for row in (trial.family, "all") for column in ("launches", *columns))
        if failed != bool(levels):
            print(f"{trial.outcome}, with {', '.join(trial.findings) or 'no finding'}: {trial.launch}")
    print(f"\n{'':24}" + "".join(f"{each:>10}" for each in COLUMNS))
    for row in (*FAMILIES, "all"):
        print(f"{row:24}" + "".join(f"{counts[row, each]:10}" for each in COLUMNS))


def _generate(target: str, count: int, seed: int) -> list[tuple[str, Launch]]:
    chance, device = random.Random(seed), resolve([target])[0]
    launches: dict[str, tuple[str, Launch]] = {}
    while len(launches) < count:
        family = chance.choice(list(FAMILIES))
        launch = FAMILIES[family](chance, device)
        launches[repr(launch)] = family, launch
    return list(launches.values())


def _record(options: argparse.Namespace, program: str, pool: ThreadPoolExecutor) -> None:
    launches = _generate(options.target, options.launches, options.seed)
    outcomes = pool.map(lambda each: _run([program, *each[1].command_line()], options.record) or "crashed", launches)
    lines = (json.dumps([*each, outcome]) + "\n" for each, outcome in zip(launches, outcomes, strict=True))
    options.outcomes.write_text("".join(lines))


def _compare(options: argparse.Namespace, program: str, pool: ThreadPoolExecutor) -> bool:
    """Returns whether every failure is predicted."""

    def trial(line: str) -> Trial:
        family, fields, outcome = json.loads(line)
        launch = Launch(*fields)
        return Trial(family, launch, outcome, _predict([program, *launch.command_line()], options.target))

    trials = list(pool.map(trial, options.outcomes.read_text().splitlines()))
    _print(trials)
    return all(each.outcome == "ran" or each.findings for each in trials)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.predictions", description=__doc__)
    parser.add_argument("outcomes", type=Path, help="the launches, each with what the real device did")
    parser.add_argument("--target", required=True, help="that device's name or profile")
    parser.add_argument(
        "--record", metavar="PLATFORM", help="write the file, on the platform whose name has this in it"
    )
    parser.add_argument("--launches", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        program = str(compile_program("one_launch", Path(folder)))
        if options.record:
            _record(options, program, pool)
            return 0
        return not _compare(options, program, pool)


if __name__ == "__main__":
    sys.exit(main())
