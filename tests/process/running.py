"""What these tests share; above all, runs that a test acts on while they last."""

import os
import select
import subprocess
import time
from pathlib import Path

from harness import CLCHECK, TIMEOUT, Run, compile_c, read_records

DRIVER = {name: os.environ.get(name, "") for name in ("OCL_ICD_VENDORS", "EXAMPLE_PLATFORM")}


def until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def status_of(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"{field}:"))


def read_until(descriptor, ending):
    data = b""
    while not data.endswith(ending.encode()):
        assert select.select([descriptor], [], [], TIMEOUT)[0], data
        byte = os.read(descriptor, 1)
        assert byte, data
        data += byte
    return data.decode()


def shell(folder, script, **variables):
    """Runs a bash script in which `clcheck` is the one under test."""
    preamble = 'command=("$@"); clcheck() { "${command[@]}" "$@"; }\n'
    done = subprocess.run(
        ["bash", "-c", preamble + script, "bash", *CLCHECK],
        cwd=folder,
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    return Run(done.returncode, done.stdout, done.stderr, read_records(Path(folder, "log.jsonl")))


def callers(run):
    """The function of life.c that called fault(), for each finding, with how often it did."""
    return sorted((each["stack"][1]["function"], run.summary["counts"][each["id"]]) for each in run.findings)


def plugin_that(folder, statement):
    """A rule that runs `statement` within the question of clFlush, and then needs the waiting thread again."""
    path = Path(folder, "meddle.py")
    path.write_text(
        "import os, signal\n"
        "from clcheck.plugin import rule\n"
        "@rule('meddle')\n"
        "def meddle(call):\n"
        "    if call.name == 'clFlush':\n"
        f"        {statement}\n"
        "        call.trace.thread.read(call.trace.thread.identity, 8)\n"
    )
    return f"--plugin={path}"


def compile_starters(folder, *flags):
    macros = [f'-D{name}="{value}"' for name, value in DRIVER.items()]
    return compile_c(folder, Path(__file__).with_name("starters.c").read_text(), *macros, *flags, name="starters.c")


class Running:
    def __init__(self, folder, command, *options, **keywords):
        self.log = Path(folder, "log.jsonl")
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        arguments = [*CLCHECK, "run", "--log", self.log, *options, "--", *command]
        self.process = subprocess.Popen(arguments, cwd=folder, start_new_session=True, **streams | keywords)
        self.pid = self.process.pid

    def line(self):
        return read_until(self.process.stdout.fileno(), "\n").strip()

    def ready(self):
        """Waits until the program has paused, and returns its process id."""
        word, pid = self.line().split()
        assert word == "ready"
        return int(pid)

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=TIMEOUT)
        return Run(self.process.returncode, (stdout or b"").decode(), (stderr or b"").decode(), read_records(self.log))
