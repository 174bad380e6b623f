"""Runs the patient, bare or under `clcheck run`, and says how that went."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clcheck.launcher import launcher

PATIENT = Path(__file__).with_name("patient.py")
PATIENCE = 120  # seconds; a driver's first build can be slow
KNOWN_FAULT = "arg-index"


class TrialError(Exception):
    """The message gives the cause."""


class CrashError(TrialError):
    """The patient died or hung, where it might have told of an error."""


def _execute(command: Sequence[str]) -> tuple[int, str, str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, errors="replace", start_new_session=True
    ) as process:
        try:
            output, complaints = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise CrashError(f"no answer in {PATIENCE} s") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output, complaints


def ask(*question: str, wrapper: Sequence[str] = ()) -> dict[str, Any]:
    status, output, complaints = _execute([*wrapper, sys.executable, str(PATIENT), *question])
    answers = [json.loads(line)["answer"] for line in output.splitlines() if line.startswith('{"answer"')]
    if answers and "error" in answers[-1]:
        raise TrialError(answers[-1]["error"])
    if status or not answers:
        ending = f"it died of signal {-status}" if status < 0 else f"it ended with status {status}"
        raise CrashError(": ".join([ending, *complaints.strip().splitlines()[-1:]]))
    return dict(answers[-1])


def _log_of_fault(route: str, platform: int) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        log, configuration = Path(folder, "log.jsonl"), Path(folder, "clcheck.toml")
        configuration.touch()  # the project's own might suppress the fault
        options = [f"--config={configuration}", f"--log={str(log).replace('%', '%%')}", "--quiet"]
        options += ["--on-violation=block", "--fail-on=never", "--allow-no-opencl"]
        ask("fault", route, str(platform), wrapper=[*launcher(), "run", *options, "--"])
        return [json.loads(line) for line in log.read_text().splitlines()]


def try_route(route: str, platform: int) -> None:
    """Raises TrialError unless the patient's one fault and one launch are each seen once."""
    try:
        *records, summary = _log_of_fault(route, platform)
    except TrialError as checked:
        try:
            ask("sound", route, str(platform))
        except TrialError as bare:
            raise TrialError(f"the driver cannot run a kernel, even without clcheck ({bare})") from None
        raise TrialError(f"a program that works without clcheck fails under it ({checked})") from None
    errors = [each for each in records if each["event"] == "violation" and each["level"] == "error"]
    faults = sum(summary["counts"][each["id"]] for each in errors if each["rule"] == KNOWN_FAULT)
    if not faults:
        raise TrialError("the known fault went unseen")
    if (faults, summary["launches"]) != (1, 1):
        raise TrialError(f"one fault and one launch were counted as {faults} and {summary['launches']}")
