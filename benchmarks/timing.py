"""Runs a command bare and under each checker in turn, so that all of them see the same machine."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

TIMEOUT = 600


class Checker(NamedTuple):
    name: str
    prefix: Sequence[str] = ()
    statuses: Sequence[int] = (0,)


BARE = Checker("bare")


class Sample(NamedTuple):
    seconds: float
    output: str


def run_once(command: Sequence[str], environment: Mapping[str, str], statuses: Sequence[int] = (0,)) -> Sample | None:
    """None if the command fails, as programs do under some checkers."""
    start = time.perf_counter()
    try:
        done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, timeout=TIMEOUT)
    except subprocess.TimeoutExpired:
        return None
    return Sample(time.perf_counter() - start, done.stdout.decode()) if done.returncode in statuses else None


def in_turn(
    command: Sequence[str], checkers: Iterable[Checker], repeats: int, **environment: str
) -> dict[str, list[Sample]]:
    """The first round only fills the driver's kernel cache. A checker that ever fails has no samples."""
    everyone = [BARE, *checkers]
    rounds = [
        {each.name: run_once([*each.prefix, *command], environment, each.statuses) for each in everyone}
        for _ in range(repeats + 1)
    ]
    samples = {each.name: [sample for turn in rounds[1:] if (sample := turn[each.name])] for each in everyone}
    return {name: taken if len(taken) == repeats else [] for name, taken in samples.items()}


def median_ratio(values: Sequence[float], bare: Sequence[float]) -> str:
    if not values or not bare:
        return "fails"
    return f"{statistics.median(value / base for value, base in zip(values, bare, strict=True)):.2f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))
