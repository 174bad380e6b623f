"""Holds what clcheck predicts for a target, on PoCL, against what the real device does.

python -m benchmarks.predictions --target nvidia-h200 --platform NVIDIA
"""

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


def _try(program: Path, family: str, launch: Launch, options: argparse.Namespace) -> Trial:
    command = [str(program), *launch.command_line()]
    with tempfile.NamedTemporaryFile("r") as log:
        checked = [*CLCHECK, "run", "--target", options.target, "--on-violation=block", "--log", log.name, *command]
        _run(checked, "Portable")
        records = [each for each in map(json.loads, log) if each["event"] == "violation" and each["level"] != "note"]
    findings = {each["rule"]: each["level"] for each in records if _concerns(each, options.target)}
    return Trial(family, launch, _run(command, options.platform) or "crashed", findings)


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", required=True, help="one device's name or profile")
    parser.add_argument("--platform", required=True, help="part of the name of that device's platform")
    parser.add_argument("--launches", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance, device = random.Random(options.seed), resolve([options.target])[0]
    launches: dict[str, tuple[str, Launch]] = {}
    while len(launches) < options.launches:
        family = chance.choice(list(FAMILIES))
        launch = FAMILIES[family](chance, device)
        launches[repr(launch)] = family, launch
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        program = compile_program("one_launch", Path(folder))
        trials = list(pool.map(lambda each: _try(program, each[0], each[1], options), launches.values()))
    _print(trials)
    return any(each.outcome != "ran" and not each.findings for each in trials)


if __name__ == "__main__":
    sys.exit(main())
