"""Builds small OpenCL programs, and runs them under clcheck."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jsonschema
import pytest

import clcheck
from clcheck.settings import EXAMPLES

ROOT = Path(__file__).resolve().parent.parent
CLCHECK = [sys.executable, "-m", "clcheck"]
PYTEST = str(Path(sys.executable).with_name("pytest"))
TIMEOUT = 120


def require(program):
    """Returns the path of an optional program. CI installs them all, so there a missing one is a failure."""
    path = shutil.which(program)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


@cache
def _log_schema():
    schema = json.loads((Path(clcheck.__file__).parent / "reports" / "log.schema.json").read_text())
    return jsonschema.validators.validator_for(schema)(schema)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    records: list

    @property
    def violations(self):
        return [each for each in self.records if each["event"] == "violation"]

    @property
    def findings(self):
        """The errors and warnings."""
        return [each for each in self.violations if each["level"] != "note"]

    @property
    def rules(self):
        return [each["rule"] for each in self.findings]

    @property
    def summary(self):
        assert self.records[-1]["event"] == "summary", self.stderr
        return self.records[-1]


def read_records(log):
    """Every log that a test reads is also held against the published schema."""
    records = [json.loads(line) for line in log.read_text().splitlines()] if log.is_file() else []
    for record in records:
        _log_schema().validate(record)
    return records


def compile_c(folder, source, *flags, name="app.c", compiler="cc", libraries=("-lOpenCL", "-ldl", "-lpthread")):
    """`source` is a whole file, which may include example.h. Returns the path of what was built."""
    path = Path(folder, name)
    path.write_text(source)
    output = path.with_suffix(".so" if "-shared" in flags else "")
    subprocess.run([compiler, "-g", f"-I{EXAMPLES}", *flags, path, "-o", output, *libraries], check=True)
    return output


def compile_main(folder, body, *flags, before="", name="app.c"):
    """A program that opens the device and then runs `body`, whose first line is line 1 of its file."""
    source = f'#include "example.h"\n{before}\nint main(int argc, char **argv) {{ open_device();\n#line 1\n{body}\n}}\n'
    return compile_c(folder, source, *flags, name=name)


def check(folder, command, *options, env=None, **keywords):
    """Runs `command`, a path or a list, under `clcheck run` in `folder`."""
    log = Path(folder, "log.jsonl")
    log.unlink(missing_ok=True)
    command = command if isinstance(command, list) else [command]
    done = subprocess.run(
        [*CLCHECK, "run", "--log", log, *options, "--", *command],
        cwd=folder,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT,
        **keywords,
    )
    return Run(done.returncode, done.stdout, done.stderr, read_records(log))


def write_target(folder, name="small", version="OpenCL 3.0", **limits):
    """A profile with only these limits, given as in `max_constant_args=4`. Returns the option that uses it."""
    path = Path(folder, f"{name}.json")
    named = {f"CL_DEVICE_{key.upper()}": value for key, value in limits.items()}
    path.write_text(json.dumps({"name": name, "version": version, "limits": named}))
    return f"--target={path}"
