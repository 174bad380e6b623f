"""The recipes in examples/project, with the real CMake, Meson and MPI."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT, TIMEOUT, compile_c, require


@pytest.fixture
def shell(tmp_path):
    """Runs a command line in a copy of the example project."""
    shutil.copytree(ROOT / "examples" / "project", tmp_path, dirs_exist_ok=True)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(line, *, succeeds=True):
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=TIMEOUT
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout

    return run


def test_ctest_and_the_commands_of_the_github_workflow(shell, tmp_path):
    require("cmake")
    *building, testing, reporting = re.findall(r"run: (\w.*)", (tmp_path / "github-workflow.yml").read_text())
    for line in building:
        shell(line)
    assert "0 tests failed out of 2" in shell(testing)
    shell("cmake -B build -DGROUP_SIZE=512")
    output = shell(testing, succeeds=False)
    assert "1 tests failed out of 2" in output
    assert "error[work-group-size]" in output
    shell(reporting)
    (result,) = json.loads((tmp_path / "clcheck.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "scale.c"


def test_meson(shell):
    require("meson")
    shell("meson setup build")
    shell("meson test -C build --setup clcheck")
    shell("meson test -C build usual-groups --test-args 512")
    output = shell("meson test -C build usual-groups --test-args 512 --setup clcheck --print-errorlogs", succeeds=False)
    assert "error[work-group-size]" in output


RANKS = """#include "example.h"
#include <mpi.h>
int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  open_device();
  launch(kernel_from("kernel void step() {}"), 1024, rank ? 512 : 64);
  clFinish(queue);
  return MPI_Finalize();
}
"""


@pytest.mark.parametrize("ending", ["--fail-on never", ""], ids=["report-decides", "ranks-decide"])
def test_the_logs_of_mpi_ranks_merge(shell, tmp_path, ending):
    compile_c(tmp_path, RANKS, compiler=require("mpicc"))
    require("mpirun")
    allowances = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1"
    allowances += " PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"
    shell(f"{allowances} mpirun -n 3 clcheck run {ending} --log 'run.%h.%p.jsonl' ./app", succeeds=bool(ending))
    assert len(list(tmp_path.glob(f"run.{os.uname().nodename}.*.jsonl"))) == 3
    report = json.loads(shell("clcheck report run.*.jsonl --format json", succeeds=False))
    errors = [(each["rule"], each["count"]) for each in report["findings"] if each["level"] == "error"]
    assert [rule for rule, _ in errors] == ["work-group-size"]
    if ending:  # otherwise mpirun may end the other ranks before they have finished their logs
        assert errors[0][1] == 2
        assert report["summary"]["complete"]
        assert (report["summary"]["runs"], report["summary"]["launches"]) == (3, 3)
