import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from reports.sample_logs import encode, kernel, run, violation

from clcheck.reports import progress
from clcheck.reports.formats import text

MIXED = run(
    violation("1", level="note", rule="api-error", message="first", kernel=None),
    violation("2", level="warning", rule="leak", message="second", kernel="blur"),
    violation("3", message="third"),
    kernel("idle"),
)


@pytest.mark.parametrize(
    ("options", "status", "listed"),
    [
        ("", 1, "second third"),
        ("--fail-on never --level note", 0, "first second third"),
        ("--rule leak", 0, "second"),
        ("--rule leak --fail-on warning", 1, "second"),
        ("--rule leak --fail-on warning --level error", 1, ""),
        ("--kernel blur --kernel score", 1, "second third"),
        ("--kernel blur --rule constant-arg-size", 0, ""),
        ("--kernel idle", 0, ""),
    ],
)
def test_filters_and_exit_status(log, report, options, status, listed):
    actual, out, _ = report(log(MIXED), *options.split())
    assert (actual, [word for word in ("first", "second", "third") if word in out]) == (status, listed.split())
    assert "filter:" not in out


def test_a_misspelt_filter_is_pointed_out(log, report):
    assert "no kernel 'blurr'; did you mean 'blur'?" in report(log(MIXED), "--kernel", "blurr", "--format", "sarif")[2]


def test_unreadable_logs(log, report):
    for path in ("absent", ".", log(b"hello\n"), log(run(counts={"a": "b"})), log(run(counts=[1]))):
        status, out, err = report(path)
        assert (status, out) == (2, "")
        assert err.startswith("clcheck: ")


def test_standard_input_and_output(log):
    command = [sys.executable, "-m", "clcheck", "report", "-", "--output", "/dev/stdout"]
    source = {**os.environ, "PYTHONPATH": str(Path(progress.__file__).parents[2]), "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, input=encode(run(violation(message="é"))), capture_output=True, env=source)
    assert done.returncode == 1
    assert done.stdout.startswith(b"error[constant-arg-size]: \\xe9")


def test_output_spares_every_log(log, report):
    source, other, empty = log(MIXED), log(MIXED), log(b"")
    os.symlink(source, "soft")
    os.link(empty, "hard")
    for path in (source, other, "soft", "hard"):
        assert report(source, empty, "--output", path) == (2, "", f"clcheck: --output {path} would overwrite a log\n")
    assert Path(source).read_bytes() == Path(other).read_bytes() == encode(MIXED)


def test_output_is_whole_or_untouched(log, report, monkeypatch):
    source = log(MIXED)
    Path("out").write_text("old")
    os.chmod("out", 0o640)
    assert report(source, "--output", "out")[:2] == (1, "")
    whole = Path("out").read_text()
    assert whole == report(source)[1]
    assert os.stat("out").st_mode & 0o777 == 0o640

    def fill_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(text, "render_summary", fill_disk)
    assert report(source, "--output", "out") == (2, "", "clcheck: cannot write out: No space left on device\n")
    assert Path("out").read_text() == whole
    assert sorted(os.listdir()) == ["out", source]


def test_progress_shows_only_on_a_terminal(log, report, monkeypatch):
    monkeypatch.setattr(progress, "_DELAY", 0)
    assert report(log(run()), "--output", "out")[2] == ""
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    report(log(run()), "--output", "out")
    assert terminal.getvalue().startswith("\rclcheck: reading log 1 of 1")
    assert terminal.getvalue().endswith("\r\x1b[K")
