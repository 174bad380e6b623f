"""Predictions for a target agree with what a real card did."""

import json
import random
import subprocess
import sys

from harness import ROOT


def test_a_sample_of_the_launches_on_an_h100(tmp_path):
    lines = (ROOT / "benchmarks" / "nvidia-h100-launches.jsonl").read_text().splitlines(keepends=True)
    sample = random.Random(1).sample([each for each in lines if json.loads(each)[0] != "global size"], 40)
    (tmp_path / "sample").write_text("".join(sample))
    command = [sys.executable, "-m", "benchmarks.predictions", tmp_path / "sample", "--target=nvidia-h200"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    *disagreements, table = done.stdout.split("\n\n") if "\n\n" in done.stdout else ("", done.stdout)
    _, launches, failed, predicted, *_ = table.splitlines()[-1].split()
    assert (int(launches), predicted) == (40, failed), done.stdout
    assert int(failed) > 10
    # The card runs some launches that are over its stated limits.
    for line in "".join(disagreements).splitlines():
        assert line.startswith("ran, with constant-") or "arguments=[], own_local_bytes" in line
