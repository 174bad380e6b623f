"""The program cannot tell that it runs under clcheck."""

import os
import select
import subprocess
import sys

import pytest
from harness import TIMEOUT, check, compile_c
from process.running import callers, shell, until

STATE = r"""
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  printf("errno %d, dlerror %d\n", errno, dlerror() != NULL);
  FILE *status = fopen("/proc/self/status", "r");
  for (char line[256], mask[32]; fgets(line, sizeof line, status);)
    if (sscanf(line, "Sig%*[BIC]%*s %s", mask) || sscanf(line, "Threads: %s", mask)) fputs(line, stdout);
  fclose(status);
  fflush(stdout);
  return system("ls /proc/$PPID/fd; pwd; umask; cat /proc/$PPID/limits; cut -d' ' -f5,6 /proc/$PPID/stat");
}
"""


@pytest.mark.parametrize(
    "prefix", ["", "umask 027; ulimit -Sn 200; exec 7</dev/null <&- 2>&-;", "trap '' HUP INT USR1 CHLD;"]
)
def test_signals_descriptors_limits_and_directory(tmp_path, prefix):
    compile_c(tmp_path, STATE, libraries=["-ldl"])
    shell(tmp_path, f"{prefix} ./app > bare; clcheck run --log log.jsonl ./app > checked")
    assert "SigIgn" in (tmp_path / "bare").read_text()
    assert (tmp_path / "checked").read_text() == (tmp_path / "bare").read_text()


def test_a_blocked_signal_stays_blocked(tmp_path):
    run = shell(tmp_path, 'env --block-signal=TERM "${command[@]}" run grep SigBlk /proc/self/status')
    assert run.stdout.split() == ["SigBlk:", f"{1 << 14:016x}"]


def test_only_the_preload_is_added_to_the_environment(tmp_path):
    run = shell(tmp_path, "env -i A=$'\\xff=\\n' LANG=C \"${command[@]}\" run /usr/bin/env -0 > out")
    found = dict(each.split(b"=", 1) for each in (tmp_path / "out").read_bytes().split(b"\0")[:-1])
    assert sorted(found) == [b"A", b"ASAN_OPTIONS", b"CLCHECK_CHANNEL", b"CLCHECK_SHIM", b"LANG", b"LD_PRELOAD"], (
        run.stderr
    )
    assert found[b"A"] == b"\xff=\n"


def test_errno_survives_a_question(tmp_path, life):
    bare = subprocess.run([life, "kept_errno"], capture_output=True, text=True, check=True)
    assert check(tmp_path, [life, "kept_errno"]).stdout == bare.stdout == "1\n1\n"


def test_input_and_output_pass_untouched(tmp_path):
    (tmp_path / "in").write_bytes(os.urandom(1 << 20))
    shell(tmp_path, "cat in | clcheck run cat | cat > out")
    assert (tmp_path / "out").read_bytes() == (tmp_path / "in").read_bytes()


def test_the_other_end_sees_what_the_program_closes(start):
    ours, theirs = os.pipe()
    closing = f"import os, signal; os.close(0); os.close(1); os.close({theirs}); signal.pause()"
    running = start([sys.executable, "-c", closing], pass_fds=[theirs])
    os.close(theirs)
    for descriptor in (ours, running.process.stdout.fileno()):
        assert select.select([descriptor], [], [], TIMEOUT)[0]
        assert os.read(descriptor, 1) == b""
    os.close(ours)
    with pytest.raises(BrokenPipeError):
        os.write(running.process.stdin.fileno(), b"x")
    assert running.process.poll() is None


def test_the_log_does_not_take_the_place_of_closed_streams(tmp_path, life):
    run = shell(tmp_path, 'clcheck run --log log.jsonl "$LIFE" faulty <&- >&- 2>&-', LIFE=life)
    assert (run.status, callers(run)) == (1, [("faulty", 1)])


def test_a_full_non_blocking_stream_loses_nothing(start, life):
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(theirs, bytes(4096))
    running = start([life, "faulty"], stderr=theirs)
    os.close(theirs)
    until(lambda: running.log.exists() and running.log.read_text())
    with open(ours, "rb") as stream:
        assert b"error[buffer-size]" in stream.read()


def test_a_child_that_the_shell_left_is_not_waited_for(tmp_path, life):
    script = 'sleep 600 >&- 2>&- & echo $! > pid; exec "${command[@]}" run --log log.jsonl "$LIFE" clean'
    run = shell(tmp_path, script, LIFE=life)
    os.kill(int((tmp_path / "pid").read_text()), 9)
    assert (run.status, run.summary["unchecked"]) == (0, [])


def test_the_program_may_remove_its_directory(tmp_path, life):
    script = """mkdir gone; cd gone; clcheck run --log ../log.jsonl sh -c 'rmdir ../gone; exec "$LIFE" faulty'"""
    run = shell(tmp_path, script, LIFE=life)
    assert (run.status, callers(run)) == (1, [("faulty", 1)])
