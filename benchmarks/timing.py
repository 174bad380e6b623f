"""Runs a command bare and under each checker in turn, so that all of them see the same machine."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

TIMEOUT = 300
SLOW = 8  # seconds; a run that takes longer is measured only once


class Checker(NamedTuple):
    name: str
    prefix: Sequence[str] = ()
    statuses: Sequence[int] = (0,)


BARE = Checker("bare")


class Sample(NamedTuple):
    seconds: float
    output: str


def run_once(command: Sequence[str], environment: Mapping[str, str], statuses: Sequence[int] = (0,)) -> Sample | None:
    """None if the command fails or runs out of time, as programs do under some checkers."""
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
    running = [BARE, *checkers]
    samples: dict[str, list[Sample]] = {each.name: [] for each in running}
    for _ in range(repeats + 1):
        for checker in list(running):
            if sample := run_once([*checker.prefix, *command], environment, checker.statuses):
                samples[checker.name].append(sample)
                if sample.seconds > SLOW and len(samples[checker.name]) > 1:
                    running.remove(checker)
            else:
                running.remove(checker)
                samples[checker.name].clear()
    return {name: taken[1:] for name, taken in samples.items()}


def median_ratio(values: Sequence[float], bare: Sequence[float]) -> str:
    if not values or not bare:
        return "fails"
    return f"{statistics.median(value / base for value, base in zip(values, bare, strict=False)):.2f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))
