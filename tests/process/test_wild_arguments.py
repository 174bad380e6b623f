"""Whatever NULL or wild argument the driver survives, the shim survives too, with the same result."""

import subprocess
from pathlib import Path

from harness import check, compile_c


def test_spoilt_calls_end_as_they_do_bare(tmp_path):
    app = compile_c(tmp_path, Path(__file__).with_name("wild.c").read_text())
    bare = subprocess.run([app], capture_output=True, text=True, errors="replace", check=True).stdout.splitlines()
    run = check(tmp_path, app, "--quiet")
    survived = [pair for pair in zip(bare, run.stdout.splitlines(), strict=True) if pair[0].endswith("lived")]
    assert len(survived) > 200
    assert [pair for pair in survived if pair[0] != pair[1]] == []
    assert run.summary["failures"] == []
