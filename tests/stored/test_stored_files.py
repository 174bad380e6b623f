"""What users have stored opens in every later release. The files here never change; a new format adds a folder."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import CLCHECK, ROOT, check, compile_c

each_version = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("version-*")), ids=lambda f: f.name)


@each_version
def test_a_log(folder):
    done = subprocess.run([*CLCHECK, "report", "--format=json", folder / "log.jsonl"], capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert [(each["rule"], each["actual"], each["count"]) for each in report["findings"]] == [
        ("constant-arg-size", 196_608, 1)
    ]
    assert [each["kernel"] for each in report["kernels"]] == ["score"]


@each_version
def test_a_configuration_with_its_profile_and_baseline(tmp_path, folder):
    """The profile makes the finding, and the baseline matches it only while ids are made in the same way."""
    program = compile_c(tmp_path, (ROOT / "examples" / "overrun.c").read_text(), name="overrun.c")
    run = check(tmp_path, program, f"--config={folder / 'clcheck.toml'}")
    assert (run.status, run.rules, run.summary["suppressed"]) == (0, [], 1), run.stderr
