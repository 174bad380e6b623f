"""The checker ends while its own threads still run, which Python's teardown does not survive every time."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import CLCHECK, PYTEST, TIMEOUT, check

RULE = """
from clcheck.plugin import rule

@rule("idle")
def idle(call):
    pass
"""
# The real crash takes a thread that loses the CPU at one instruction. This one comes at the same stage, every time.
FATAL_TEARDOWN = """
import ctypes, os
if "CLCHECK_CHANNEL" not in os.environ:  # in the checker, and not in a pytest that it checks
    ctypes.pythonapi.Py_AtExit(ctypes.CDLL(None).abort)
"""
UNFINISHED_WORK = """
import atexit, pathlib, threading

text, data, closed = open("text", "w"), open("data", "w+b"), open("closed", "w")
closed.close()
text.write("left open"), data.write(b"left open"), print("printed", end="")
atexit.register(text.write, ", and at exit")

def outlast():
    threading.main_thread().join()
    pathlib.Path("late").write_text("waited for")

threading.Thread(target=outlast).start()
"""


def plugin(folder, text):
    (folder / "ours.py").write_text(RULE + text)
    (folder / "clcheck.toml").write_text('plugins = ["ours.py"]\n')


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ([*CLCHECK, "run", "sh", "-c", "exit 7"], 7),
        ([Path(sys.executable).with_name("clcheck"), "run", "--allow-no-opencl", "true"], 0),
        ([PYTEST, "--clcheck", "test_it.py"], 1),
        ([PYTEST, "-o", "clcheck=true", "test_it.py"], 1),
    ],
    ids=["module", "script", "head start", "restart"],
)
def test_the_status_does_not_depend_on_the_teardown(tmp_path, command, status):
    plugin(tmp_path, FATAL_TEARDOWN)
    (tmp_path / "test_it.py").write_text("def test_it(): assert 0")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT)
    assert done.returncode == status, done.stdout + done.stderr


def test_a_plugin_loses_nothing_at_the_end(tmp_path):
    plugin(tmp_path, UNFINISHED_WORK)
    run = check(tmp_path, "true", "--allow-no-opencl", "--quiet", env={"PYTHONUNBUFFERED": ""})
    assert (run.status, run.stderr) == (0, "printed")
    written = [(tmp_path / name).read_text() for name in ("text", "data", "late")]
    assert written == ["left open, and at exit", "left open", "waited for"]


def test_a_file_that_a_plugin_cannot_write_is_named(tmp_path):
    plugin(tmp_path, 'full = open("/dev/full", "w")\nfull.write("lost")')
    run = check(tmp_path, "true", "--allow-no-opencl", "--quiet")
    assert (run.status, run.stderr) == (0, "clcheck: cannot write /dev/full: No space left on device\n")
