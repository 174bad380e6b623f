"""Threads, callbacks, children and exits."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness import check, compile_c
from process.running import callers, plugin_that, read_until, status_of, until

from clcheck.runner.processes import read_proc

LIBRARY = """
#include "example.h"
static void fault(void) { clCreateBuffer(context, 0, 0, NULL, NULL); }
__attribute__((constructor)) static void early(void) { open_device(), fault(); }
__attribute__((destructor)) static void late(void) { fault(); }
"""


@pytest.mark.parametrize("options", [[], ["--no-clearances"]])
@pytest.mark.parametrize(
    ("scene", "expected", "processes"),
    [
        ("small_stacks", [("churn", 100)], 1),
        ("cancelled", [("be_cancelled", 1), ("cancelled", 1)], 1),
        ("callbacks", [("on_event", 20), ("on_release", 1)], 1),
        ("forked", [("forked", 3)], 4),
        ("forked_among_threads", [("forked_among_threads", 20)], 21),
        ("executed", [("executed", 1), ("faulty", 1)], 2),
        ("daemonised", [("daemonised", 1)], 2),
        ("exiting", [("at_exit", 1), ("at_thread_exit", 1), ("churn", 50), ("in_destructor", 1)], 1),
    ],
)
def test_each_fault_is_counted(tmp_path, life, scene, expected, processes, options):
    run = check(tmp_path, [life, scene], *options)
    assert callers(run) == expected
    assert (run.status, run.summary["processes"], run.summary["unchecked"]) == (1, processes, [])


def test_many_threads_make_one_finding(tmp_path, life):
    run = check(tmp_path, [life, "threads"])
    assert (run.status, callers(run)) == (1, [("churn", 64 * 50)])


def test_a_build_callback_is_checked(tmp_path, life):
    run = check(tmp_path, [life, "built"])
    assert [(each["rule"], each["stack"][0]["function"]) for each in run.findings] == [("arg-index", "on_build")]


def test_exit_while_other_threads_ask(tmp_path, life):
    run = check(tmp_path, [life, "exiting_among_threads"], "--no-clearances")
    assert (run.status, run.summary["failures"]) == (1, [])


def test_calls_before_and_after_the_shims_own_life(tmp_path):
    library = compile_c(tmp_path, LIBRARY, "-shared", "-fPIC", name="library.c")
    app = compile_c(tmp_path, "int main(void) {}", libraries=["-Wl,--no-as-needed", library])
    for command in ([app], ["env", "-u", "LD_PRELOAD", app]):
        assert callers(check(tmp_path, command)) == [("early", 1), ("late", 1)]


def test_descriptors_may_be_closed_and_used_again(tmp_path, life):
    run = check(tmp_path, [life, "reopened"])
    assert callers(run) == [("reopened", 1)] * 2
    assert (tmp_path / "own").read_text() == "0 1"


def test_a_signal_handler_may_ask_within_a_question(tmp_path, life):
    run = check(tmp_path, [life, "interrupted"], plugin_that(tmp_path, "os.kill(call.process.pid, signal.SIGUSR1)"))
    assert (run.status, callers(run)) == (1, [("in_handler", 1)])


def test_a_stopped_process_holds_up_no_other(tmp_path, life):
    run = check(tmp_path, [life, "stopped"], plugin_that(tmp_path, "os.kill(call.process.pid, signal.SIGSTOP)"))
    assert (run.status, callers(run)) == (1, [("stopped", 1)])


def test_an_orphan_with_opencl_is_waited_for_until_a_signal(start, life):
    running = start([life, "lingering"])
    orphan = running.ready()
    read_until(running.process.stderr.fileno(), f"waiting for process {orphan} (life)")
    running.process.terminate()
    running.process.wait()
    run = running.finish()
    assert (run.status, callers(run)) == (128 + signal.SIGTERM, [("lingering", 1)])
    assert run.summary["unchecked"] == [f"what process {orphan} (life) does after the end of the run"]


def test_an_orphan_without_opencl_is_named_and_left(start):
    running = start(["sh", "-c", "sleep 600 >&- 2>&- & echo ready $!"], "--allow-no-opencl")
    orphan = running.ready()
    run = running.finish()
    assert (run.status, run.summary["unchecked"]) == (
        0,
        [f"what process {orphan} (sleep) does after the end of the run"],
    )
    assert status_of(orphan, "State") == "S"


def test_an_idle_program_wakes_nothing(start, life):
    running = start([life, "waiting"])
    running.ready()

    def is_still():
        def switches():
            threads = os.listdir(f"/proc/{running.pid}/task")
            return [(status_of(each, "voluntary_ctxt_switches"), status_of(each, "State")) for each in threads]

        before = switches()
        time.sleep(1)
        return before == switches() and {state for _, state in before} == {"S"}

    assert until(is_still)


def test_a_run_leaves_no_process_or_file(tmp_path, start, life):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    running = start([life, "waiting"], env=os.environ | {"TMPDIR": str(scratch), "XDG_RUNTIME_DIR": str(scratch)})
    running.ready()
    names = [line.split()[-1] for line in Path("/proc/net/unix").read_text().splitlines()]
    assert any(name.startswith(f"@clcheck-{running.pid}-") for name in names)
    running.process.kill()
    running.finish()
    assert sorted(tmp_path.rglob("*")) == [running.log, scratch]
    assert until(lambda: not members_of(running.pid))


def members_of(session):
    stats = (
        read_proc(int(each), "stat").rpartition(b") ")[2].split() for each in os.listdir("/proc") if each.isdigit()
    )
    return [each for each in stats if each and each[0] != b"Z" and int(each[3]) == session]
