"""Signals reach the program once, from a terminal or from elsewhere."""

import fcntl
import os
import shlex
import signal
import subprocess
import termios

import pytest
from harness import CLCHECK, read_records
from process.running import callers, plugin_that, read_until, status_of, until

NUMBERS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1]


def as_from_a_terminal():
    """A test runner in the background has SIGINT and SIGQUIT ignored."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)


def settle(running):
    """A signal that clcheck alone gets. Once the program has it, any duplicate of an earlier one would have come."""
    until(lambda: not int(status_of(running.pid, "ShdPnd"), 16))
    os.kill(running.pid, signal.SIGALRM)
    assert running.line() == f"signal {signal.SIGALRM:d}"


@pytest.mark.parametrize("scene", [["signalled"], ["signalled", "in a group of its own"]])
def test_each_signal_arrives_once(start, life, scene):
    running = start([life, *scene])
    running.ready()
    for number in NUMBERS:
        for send in (os.killpg, os.kill):
            send(running.pid, number)
            assert running.line() == f"signal {number:d}"
            settle(running)
    run = running.finish()
    assert (run.status, run.stdout, run.summary["unchecked"]) == (1, "", [])


def test_two_signals_to_the_group_at_once(start, life):
    running = start([life, "signalled"])
    running.ready()
    os.kill(running.pid, signal.SIGSTOP)
    os.killpg(running.pid, signal.SIGTERM)
    os.killpg(running.pid, signal.SIGHUP)
    assert {running.line(), running.line()} == {"signal 1", "signal 15"}
    os.kill(running.pid, signal.SIGCONT)
    settle(running)
    assert running.finish().stdout == ""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_a_summary(start, life, send, number):
    running = start([life, "waiting"], preexec_fn=as_from_a_terminal)
    running.ready()
    send(running.pid, number)
    running.process.wait()
    run = running.finish()
    assert (run.status, callers(run), run.summary["unchecked"]) == (128 + number, [("waiting", 1)], [])
    assert "Traceback" not in run.stderr


def test_a_plugins_thread_takes_no_signal(tmp_path, start, life):
    option = plugin_that(tmp_path, "pass")
    with open(tmp_path / "meddle.py", "a") as file:
        file.write("import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\n")
    running = start([life, "waiting"], option)
    running.ready()
    others = set(os.listdir(f"/proc/{running.pid}/task")) - {str(running.pid)}
    assert {int(status_of(each, "SigBlk"), 16) >> (signal.SIGTERM - 1) & 1 for each in others} == {1}


@pytest.fixture
def terminal(tmp_path):
    """An interactive shell, with job control. Gives the descriptor of its keyboard and screen."""
    ours, theirs = os.openpty()

    def take_terminal():
        as_from_a_terminal()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    environment = os.environ | {"PS1": "prompt> ", "TERM": "xterm", "NO_COLOR": "", "HISTFILE": os.devnull}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    bash = ["bash", "--norc", "--noediting", "-i"]
    with subprocess.Popen(
        bash, cwd=tmp_path, env=environment, start_new_session=True, preexec_fn=take_terminal, **streams
    ):
        os.close(theirs)
        read_until(ours, "prompt> ")
        yield ours
        os.close(ours)


def press(terminal, keys, awaited):
    os.write(terminal, keys.encode())
    return read_until(terminal, awaited)


def typed(*command):
    return shlex.join([*CLCHECK, "run", "--log=log.jsonl", *map(str, command)]) + "\n"


def test_keys_and_colour_on_a_terminal(tmp_path, terminal, life):
    assert "\x1b[1;31merror[buffer-size]" in press(terminal, typed(life, "signalled"), "ready ")
    pid = int(read_until(terminal, "\n"))
    screen = press(terminal, "\x03", "signal 2")
    os.kill(int(status_of(pid, "PPid")), signal.SIGALRM)
    screen += read_until(terminal, "signal 14")
    assert "Stopped" in press(terminal, "\x1a", "prompt> ")
    assert until(lambda: status_of(pid, "State") == "T")
    press(terminal, "fg\n", "signalled\r\n")
    screen += press(terminal, "go on\n", "prompt> ")
    assert screen.count("signal ") == 2
    assert read_records(tmp_path / "log.jsonl")[-1]["exit_status"] == 1


def test_no_colour_when_asked(terminal, life):
    screen = press(terminal, "NO_COLOR=1 " + typed(life, "faulty"), "prompt> ")
    assert "error[buffer-size]" in screen and "\x1b" not in screen
