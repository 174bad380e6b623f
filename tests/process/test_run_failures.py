"""The program dies, or clcheck does, or the way between them is cut."""

import os
import random
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from harness import check
from process.running import callers, plugin_that, shell

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL, signal.SIGABRT])
def test_a_crash_loses_no_finding_and_no_count(tmp_path, life, number):
    run = check(tmp_path, [life, "crashing", str(number.value)])
    assert (run.status, callers(run)) == (128 + number, [("crashing", 100)])
    assert f"ended with signal {number.value} ({signal.strsignal(number)})" in run.stderr


def test_the_program_is_killed_within_a_question(tmp_path, life):
    run = check(tmp_path, [life, "interrupted"], plugin_that(tmp_path, "os.kill(call.process.pid, signal.SIGKILL)"))
    assert (run.status, run.summary["failures"]) == (137, [])


def test_a_closed_pipe_ends_the_program_and_not_the_log(tmp_path, life):
    script = 'clcheck run --log log.jsonl "$LIFE" printing 2>&1 | head -1; exit ${PIPESTATUS[0]}'
    run = shell(tmp_path, script, LIFE=life)
    assert (run.status, callers(run)) == (128 + signal.SIGPIPE, [("printing", 1)])


def test_clcheck_is_killed_between_questions(start, life):
    running = start([life, "waiting"])
    running.ready()
    running.process.kill()
    running.process.wait()
    run = running.finish()
    assert (run.stdout, run.rules) == ("status -61\n", ["buffer-size"])
    assert run.stderr.count("goes on unchecked") == 1


def test_clcheck_is_killed_within_a_question(tmp_path, life):
    run = check(tmp_path, [life, "interrupted"], plugin_that(tmp_path, "os.kill(os.getpid(), signal.SIGKILL)"))
    assert (run.status, run.stdout) == (-signal.SIGKILL, "status -61\n")


def test_clcheck_is_killed_and_standard_error_is_a_closed_pipe(start, life):
    running = start([life, "waiting"])
    running.ready()
    running.process.stderr.close()
    running.process.kill()
    running.process.stdin.close()
    assert running.line() == "status -61"


@pytest.mark.parametrize("seed", range(4))
def test_clcheck_is_killed_at_any_moment(start, life, seed):
    running = start([life, "busy"], "--no-clearances")
    running.ready()
    time.sleep(random.Random(seed).random() / 10)
    running.process.kill()
    assert running.finish().stdout == "good 300\n" * 4


@pytest.mark.parametrize("statement", ["raise ValueError('oops')", "raise SystemExit('oops')"])
def test_a_rule_raises(tmp_path, life, statement):
    run = check(tmp_path, [life, "interrupted"], plugin_that(tmp_path, statement))
    assert (run.status, run.stdout, callers(run)) == (125, "status -61\n", [("interrupted", 1)])
    (failure,) = run.summary["failures"]
    assert "meddle" in failure and "oops" in failure and failure in run.stderr


def test_what_a_rule_prints_stays_out_of_the_programs_output(tmp_path, life):
    run = check(tmp_path, [life, "interrupted"], plugin_that(tmp_path, "print('from the rule')"))
    assert run.stdout == "status -61\n"
    assert "from the rule" in run.stderr


@pytest.mark.parametrize(("scene", "printed"), [("faulty", "status -61\n"), ("clean", "")])
def test_the_disk_is_full(tmp_path, life, scene, printed):
    run = check(tmp_path, [life, scene], "--log=/dev/full")
    assert (run.status, run.stdout) == (125, printed)
    assert "cannot write the log: No space left on device" in run.stderr
    assert ("error[buffer-size]" in run.stderr) == (scene == "faulty")


def test_a_program_at_its_soft_limit_of_descriptors_is_still_checked(tmp_path, life):
    run = check(tmp_path, [life, "out_of_descriptors", "128"])
    assert (run.status, run.rules, run.stdout) == (1, ["buffer-size"], "status -61\nlimit 64, full 1\n")


def test_a_program_at_its_hard_limit_goes_on_and_is_named(tmp_path, life):
    run = check(tmp_path, [life, "out_of_descriptors", "64"])
    assert (run.status, run.stdout) == (125, "status -61\nlimit 64, full 1\n")
    assert "no descriptor left" in run.summary["unchecked"][0]


def test_a_checker_short_of_descriptors_takes_questions_in_turn(tmp_path, life):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))"
    run = check(tmp_path, [life, "threads"], plugin_that(tmp_path, limit))
    assert (run.status, sum(run.summary["counts"].values())) == (1, 64 * 50)
    assert all(each["stack"][0]["line"] for each in run.findings)


def test_a_process_in_another_network_namespace_is_named(tmp_path, life):
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("this system allows no new namespaces")
    run = check(tmp_path, ["sh", "-c", '"$0" clean; unshare -rn "$0" faulty', life])
    assert (run.status, run.stdout) == (125, "status -61\n")
    assert "network namespace" in run.summary["unchecked"][0]


@as_root
def test_a_process_that_becomes_another_user_is_named(tmp_path, life):
    run = check(tmp_path, [life, "other_user"])
    assert (run.status, run.stdout, run.violations) == (125, "status -61\n", [])
    assert "another user" in run.summary["unchecked"][0]


def exchange(channel, message, user):
    """What the run's channel replies to a process of this user."""
    ours, theirs = os.pipe()
    if not (child := os.fork()):
        try:
            os.setuid(user)
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
                connection.connect(b"\0" + channel)
                connection.send(message)
                os.write(theirs, connection.recv(4096))
        finally:
            os._exit(0)
    os.close(theirs)
    with open(ours, "rb") as reply:
        os.waitpid(child, 0)
        return reply.read()


@as_root
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_channel_serves_its_own_user_alone(start, life):
    running = start([life, "waiting"])
    entries = Path(f"/proc/{running.ready()}/environ").read_bytes().split(b"\0")
    channel = dict(each.split(b"=", 1) for each in entries if each)[b"CLCHECK_CHANNEL"]
    assert exchange(channel, b"findings of nothing", user=0) != b""
    assert exchange(channel, b"findings of nothing", user=65534) == b""
    run = running.finish()
    assert (run.status, run.summary["failures"], run.summary["unchecked"]) == (1, [], [])
