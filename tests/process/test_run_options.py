"""The options and exit statuses of `clcheck run`, on real programs."""

import json
import os
import re
import signal
import sys
from pathlib import Path

import pytest
from harness import check, read_records, require, write_target
from process.running import shell

import clcheck

PYOPENCL = """
import pyopencl as cl
context = cl.Context([each for each in cl.get_platforms() if "Portable" in each.name][0].get_devices()[:1])
kernel = cl.Program(context, "__kernel void score(__constant int *table) {}").build().score
try:
    kernel.set_arg(0, cl.Buffer(context, cl.mem_flags.READ_ONLY, 2048))
    print("set")
except cl.Error:
    print("refused")
"""


@pytest.fixture
def small_groups(tmp_path):
    return write_target(tmp_path, max_work_group_size=4)


def test_version_and_help(tmp_path):
    assert shell(tmp_path, "clcheck --version").stdout == f"clcheck {clcheck.__version__}\n"
    run = shell(tmp_path, "clcheck --help && clcheck run --help")
    assert run.status == 0
    assert "doctor" in run.stdout and "--on-violation" in run.stdout


def test_every_option_is_documented(tmp_path):
    page = Path(__file__).parents[2].joinpath("docs", "command-line.md").read_text()
    commands = re.findall(r"^    (\w+) ", shell(tmp_path, "clcheck --help").stdout, re.MULTILINE)
    helps = shell(tmp_path, "; ".join(f"clcheck {each} --help" for each in commands)).stdout
    assert "run" in commands
    assert [each for each in commands if f"clcheck {each}" not in page] == []
    assert [each for each in re.findall(r"^  (--[\w-]+)", helps, re.MULTILINE) if each not in page] == []


def test_clean_run(tmp_path, life):
    run = check(tmp_path, [life, "clean"])
    assert (run.status, run.stdout) == (0, "")
    assert run.stderr == "clcheck: no errors or warnings; 0 launches in 1 process\n"
    assert (run.summary["exit_status"], run.summary["unchecked"]) == (0, [])


def test_report_forwards_the_call(tmp_path, life, small_groups):
    run = check(tmp_path, [life, "launched"], small_groups)
    assert (run.status, run.stdout, run.rules) == (1, "status 0 value 7\n" * 3, ["work-group-size"])
    assert (list(run.summary["counts"].values()), run.summary["launches"]) == ([3], 3)
    assert run.stderr.count("error[work-group-size]") == 1
    assert "\x1b" not in run.stderr


def test_block_keeps_the_call_from_the_driver(tmp_path, life, small_groups):
    run = check(tmp_path, [life, "launched"], small_groups, "--on-violation=block")
    assert (run.status, run.stdout, run.rules) == (1, "status -54 value 0\n" * 3, ["work-group-size"])


def test_block_fills_in_the_error_code(tmp_path, life):
    assert check(tmp_path, [life, "faulty"], "--on-violation=block").stdout == "status -61\n"


@pytest.mark.parametrize(("mode", "number"), [("abort", signal.SIGABRT), ("trap", signal.SIGTRAP)])
def test_abort_and_trap_end_the_program_after_the_finding(tmp_path, life, mode, number):
    run = check(tmp_path, [life, "faulty"], f"--on-violation={mode}")
    assert (run.status, run.stdout, run.rules) == (128 + number, "", ["buffer-size"])
    assert run.summary["exit_status"] == run.status


def test_trap_stops_gdb_on_the_call_each_time(tmp_path, life, small_groups):
    steps = [f"-ex={each}" for each in ("run", "backtrace", "continue", "continue", "continue")]
    gdb = [require("gdb"), "-nx", "-batch", *steps, "--args", life, "launched"]
    run = check(tmp_path, gdb, small_groups, "--on-violation=trap")
    source = life.with_suffix(".c").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "/* the launch */" in text)
    assert re.search(rf"in launched \(\) at \S*life\.c:{line}\n", run.stdout)
    assert run.stdout.count("received signal SIGTRAP") == run.stdout.count("status 0 value 7") == 3
    assert (run.status, run.rules) == (1, ["work-group-size"])


@pytest.mark.parametrize("mode", ["block", "abort", "trap"])
def test_an_ignored_rule_does_nothing_to_its_call(tmp_path, life, small_groups, mode):
    run = check(tmp_path, [life, "launched"], small_groups, f"--on-violation={mode}", "--ignore=work-group-size")
    assert (run.status, run.stdout, run.violations) == (0, "status 0 value 7\n" * 3, [])


@pytest.mark.parametrize(("mode", "status", "printed"), [("report", 1, "set\n"), ("block", 1, "refused\n")])
def test_pyopencl(tmp_path, mode, status, printed):
    (tmp_path / "app.py").write_text(PYOPENCL)
    target = write_target(tmp_path, max_constant_buffer_size=1024)
    run = check(tmp_path, [sys.executable, "app.py"], target, f"--on-violation={mode}")
    assert (run.status, run.stdout, run.rules) == (status, printed, ["constant-arg-size"])
    assert "app.py:6" in run.stderr


@pytest.mark.parametrize(
    ("scene", "options", "status"),
    [
        (["faulty"], [], 1),
        (["faulty", "7"], [], 7),
        (["faulty", "7"], ["--fail-on=never"], 7),
        (["faulty"], ["--fail-on=never"], 0),
        (["faulty"], ["--fail-on=warning"], 1),
        (["clean"], ["--leaks"], 0),
        (["clean"], ["--leaks", "--fail-on=warning"], 1),
        (["clean"], ["--fail-on-unchecked"], 0),
    ],
)
def test_status_by_level(tmp_path, life, scene, options, status):
    run = check(tmp_path, [life, *scene], *options)
    assert run.status == run.summary["exit_status"] == status


def test_a_run_without_opencl(tmp_path):
    run = check(tmp_path, "true")
    assert run.status == 3
    assert "--allow-no-opencl" in run.stderr
    assert check(tmp_path, "true", "--allow-no-opencl").status == 0
    assert check(tmp_path, "true", "--fail-on=never").status == 3
    assert check(tmp_path, ["sh", "-c", "exit 9"]).status == 9


def test_fail_on_unchecked(tmp_path, life, small_groups):
    assert check(tmp_path, [life, "clean"], small_groups).status == 0
    assert check(tmp_path, [life, "clean"], small_groups, "--fail-on-unchecked").status == 3
    assert check(tmp_path, [life, "faulty"], small_groups, "--fail-on-unchecked").status == 1


def test_quiet_still_logs(tmp_path, life):
    run = check(tmp_path, [life, "faulty"], "--quiet")
    assert (run.status, run.stderr, run.rules) == (1, "", ["buffer-size"])


def test_patterns_in_the_name_of_the_log(tmp_path):
    run = shell(tmp_path, "clcheck run --log '%h-%p-%q{RANK}-%%p.jsonl' sh -c 'echo $PPID'", RANK="%h3")
    (log,) = tmp_path.iterdir()
    assert log.name == f"{os.uname().nodename}-{run.stdout.strip()}-%h3-%p.jsonl"
    assert [each["event"] for each in read_records(log)] == ["summary"]


def test_a_log_is_replaced_but_a_stream_is_added_to(tmp_path):
    (tmp_path / "log.jsonl").write_text("old\n" * 1000)
    run = shell(tmp_path, "clcheck run --log log.jsonl true; (echo first; clcheck run --log /dev/stdout true) > out")
    assert len(run.records) == 1
    first, summary = (tmp_path / "out").read_text().splitlines()
    assert (first, json.loads(summary)["event"]) == ("first", "summary")


@pytest.mark.parametrize("separator", ["", "--"])
def test_everything_after_the_program_is_its_own(tmp_path, separator):
    run = shell(tmp_path, f"clcheck run {separator} printf '[%s]' --log x --help -- '' --fail -h $'\\xff' | cat -v")
    assert run.stdout == "[--log][x][--help][--][][--fail][-h][M-^?]"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("", 2, "COMMAND"),
        ("rnu ./app", 2, "did you mean 'run'"),
        ("run", 2, "name a program"),
        ("run --", 2, "name a program"),
        ("run --nonsense ./app", 2, "--nonsense"),
        ("run --fail-on=all ./app", 2, "invalid choice: 'all'"),
        ("run --ignore=bufer-size ./app", 2, "did you mean 'buffer-size'"),
        ("run --target=no-such-card ./app", 2, "no-such-card"),
        ("run --plugin=missing.py ./app", 2, "missing.py"),
        ("run --baseline=missing.json ./app", 2, "missing.json"),
        ("run --log=missing/log ./app", 2, "cannot write the log missing/log: No such file"),
        ("run --log=. ./app", 2, "Is a directory"),
        ("run --log= ./app", 2, "empty"),
        ("run --log=app ./app", 2, "would overwrite"),
        ("run --log='%q{NOT_SET}' ./app", 2, "NOT_SET, which is not set"),
        ("run --log='%qRANK' ./app", 2, "%q{RANK}"),
        ("run --log=text ./missing", 127, "./missing was not found"),
        ("run app", 127, "did you mean ./app?"),
        ("run ''", 127, "empty name"),
        ("run $'a\\e[2J\\nb'", 127, "a\\x1b[2J\\nb was not found"),
        ("run ./text", 126, "not executable"),
        ("run ./", 126, "a directory"),
        ("run ./windows", 126, "its interpreter '/bin/sh\\r' is missing"),
        ("run ./foreign", 126, "Exec format error"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_runs(tmp_path, arguments, status, words):
    files = {"app": "#!/bin/sh\necho ran", "windows": "#!/bin/sh\r\necho ran", "foreign": "MZ\0\0", "text": "echo ran"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o644 if name == "text" else 0o755)
    run = shell(tmp_path, f"clcheck {arguments}")
    assert (run.status, run.stdout) == (status, "")
    (line,) = run.stderr.splitlines()
    assert line.startswith("clcheck: ") and words in line
    assert {each.name: each.read_bytes().decode() for each in tmp_path.iterdir()} == files


def test_a_script_without_an_interpreter_line_runs(tmp_path):
    assert shell(tmp_path, "echo 'echo ran $1' > app; chmod +x app; clcheck run ./app twice").stdout == "ran twice\n"


def test_a_low_limit_on_file_sizes_is_named(tmp_path):
    run = shell(tmp_path, "ulimit -f 1000; clcheck run echo ran")
    assert (run.status, run.stdout) == (125, "")
    assert "ulimit -f" in run.stderr
    assert shell(tmp_path, "ulimit -f 65536; clcheck run echo ran").stdout == "ran\n"


def test_a_bug_in_clcheck_is_not_taken_for_violations(monkeypatch, capsys):
    from clcheck import cli

    monkeypatch.setattr(cli, "_dispatch", lambda _: 1 // 0)
    assert cli.execute(["run"]) == 125
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_the_program_starts_before_the_slow_imports(tmp_path):
    probe = "import sys, clcheck.cli.run; print(*sys.modules)"
    bare, loaded = (
        set(shell(tmp_path, '"$PYTHON" -c "$CODE"', PYTHON=sys.executable, CODE=code).stdout.split())
        for code in ("import sys; print(*sys.modules)", probe)
    )
    assert "clcheck.runner.start" in loaded
    slow = {"structlog", "typing", "dataclasses", "subprocess", "socket", "json", "shutil", "clcheck.model"}
    assert slow & (loaded - bare) == set()
