"""A child is checked whatever environment its parent gives it, and sees only that environment."""

import subprocess
import sys

import pytest
from harness import CLCHECK, check, compile_c, read_records
from process.running import DRIVER, callers, compile_starters

EMPTIED = ["env", "-i", *(f"{name}={value}" for name, value in DRIVER.items())]
GREETER = """
#include <stdio.h>
#include <stdlib.h>
__attribute__((constructor)) static void greet(void) { puts(getenv("LD_PRELOAD")); }
"""


def test_every_way_to_start_a_program(tmp_path):
    app = compile_starters(tmp_path)
    bare = subprocess.run([app], capture_output=True, text=True, check=True).stdout
    run = check(tmp_path, app)
    assert run.stdout == bare
    assert run.summary["processes"] == sum(run.summary["counts"].values()) == bare.count(":") >= 13


@pytest.mark.parametrize(
    "through",
    [
        EMPTIED,
        [*EMPTIED, "sh", "-c", '"$@"; true', "sh"],
        [*EMPTIED, *EMPTIED],
        ["env", "-u", "CLCHECK_CHANNEL"],
        ["bash", "-c", 'unset LD_PRELOAD; "$@"; true', "bash"],
        ["sh", "-c", 'LD_PRELOAD= exec "$@"', "sh"],
        [sys.executable, "-c", f"import subprocess, sys; subprocess.run(sys.argv[1:], env={DRIVER})"],
    ],
)
def test_launchers_that_drop_the_preload(tmp_path, life, through):
    run = check(tmp_path, [*through, life, "faulty"])
    assert (run.status, callers(run)) == (1, [("faulty", 1)])


def test_a_script_may_set_a_preload_of_its_own(tmp_path, life):
    own = compile_c(tmp_path, GREETER, "-shared", "-fPIC", name="own.c", libraries=[])
    run = check(tmp_path, ["sh", "-c", f'LD_PRELOAD={own} "$0" faulty; LD_PRELOAD={own} printenv LD_PRELOAD', life])
    assert callers(run) == [("faulty", 1)]
    assert [line.endswith(str(own)) for line in run.stdout.splitlines()] == [True, False, True, True]
    assert run.stdout.splitlines()[-1] == str(own)


def test_a_program_that_restarts_until_nothing_is_preloaded_ends(tmp_path):
    script = tmp_path / "restart"
    script.write_text('if [ -n "$LD_PRELOAD" ]; then unset LD_PRELOAD; exec sh "$0"; fi; echo started')
    assert check(tmp_path, ["sh", script]).stdout == "started\n"


def test_the_scope_comes_along(tmp_path, life):
    run = check(tmp_path, ["env", "CLCHECK_SCOPE=test_one", *EMPTIED, life, "faulty"])
    assert [each["test"] for each in run.findings] == ["test_one"]


def test_an_empty_channel_leaves_a_child_out(tmp_path, life):
    run = check(tmp_path, ["env", "CLCHECK_CHANNEL=", life, "faulty"])
    assert (run.status, run.stdout, run.summary["processes"]) == (3, "status -61\n", 0)


@pytest.mark.parametrize(("outside", "inside"), [([], []), (EMPTIED, []), ([], EMPTIED), (EMPTIED, EMPTIED)])
def test_a_run_within_a_run_keeps_its_findings(tmp_path, life, outside, inside):
    inner = [*outside, *CLCHECK, "run", "--log=inner.jsonl", "--fail-on=never", *inside, life, "forked"]
    run = check(tmp_path, ["sh", "-c", '"$@" && "$0" faulty', life, *inner])
    assert (run.status, callers(run)) == (1, [("faulty", 1)])
    summary = read_records(tmp_path / "inner.jsonl")[-1]
    assert (list(summary["counts"].values()), summary["unchecked"]) == ([3], [])
