"""One run, from the first question to the summary."""

import contextlib
import json
import os
import signal
import socket
import threading
import time
from collections import Counter
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from clcheck._shim import lib
from clcheck.errors import ClcheckError, UsageError
from clcheck.hooks import hooks_for
from clcheck.model.call import Call
from clcheck.model.profile import Profile
from clcheck.model.sources import is_any_being_read
from clcheck.model.world import Process, World
from clcheck.rules.catalogue import load_rules
from clcheck.runner.baseline import write_baseline
from clcheck.runner.channel import LULL, Channel
from clcheck.runner.counters import Counters
from clcheck.runner.findings import Findings
from clcheck.runner.headroom import kernel_records, kernel_uses, note_gaps
from clcheck.runner.judge import Judge
from clcheck.runner.leaks import Leaks
from clcheck.runner.output import Output, import_structlog
from clcheck.runner.processes import descendants
from clcheck.runner.program import Program
from clcheck.runner.suppressions import Suppressions
from clcheck.runner.thread import QUESTION_SIZE, RECORD_SIZE, GoneError, WaitingThread
from clcheck.settings import Settings
from clcheck.targets import unknown_limits

FINDINGS_REQUEST = b"findings of "  # and a request of clcheck.testing's; see scopes.py
PROCESSES_KEPT = 64
LOST = "a process could not reach the checker, or has too many OpenCL libraries; some calls went unseen"
NO_OPENCL = (
    "no OpenCL context was created, so nothing was checked. The program may have fallen back to the CPU, or be "
    "static or setuid; 'clcheck doctor' tests the set-up, and --allow-no-opencl accepts such a run"
)


class Session:
    def __init__(
        self,
        settings: Settings,
        targets: list[Profile],
        baseline: Mapping[str, str],
        log: int | None,
        counters: Counters,
    ) -> None:
        self.settings, self.world, self.counters = settings, World(targets, counters.name_at), counters
        self.output = Output(log, quiet=settings.quiet)
        self.findings = Findings(self.world, settings, Suppressions(settings.ignores, baseline), self.output)
        self.leaks = Leaks(self.findings)
        if settings.leaks:
            self.world.tally = self.leaks.counter_for
        try:
            rules = load_rules(tuple(settings.plugins))
        except UsageError as error:  # an installed plugin; the program has started by now
            self.output.fail("plugin", str(error))
            rules = load_rules(installed=False)
        self.judge = Judge(settings, self.world, rules, self.findings, self.output.fail)
        self.processes: dict[tuple[int, int], Process] = {}
        self.process_count = 0
        for target in targets:
            if unknown := unknown_limits(target):
                self.world.note_unchecked(f"limits that target {target.name} does not give: {', '.join(unknown)}")

    def _process(self, pid: int, token: int) -> Process:
        if (pid, token) not in self.processes:
            for key in list(self.processes)[:-PROCESSES_KEPT]:
                if not os.path.exists(f"/proc/{key[0]}"):
                    for number in self.processes.pop(key).programs.values():
                        del self.world.programs[number]
            self.processes[pid, token] = Process(pid)
            self.process_count += 1
        return self.processes[pid, token]

    def _answer(self, connection: socket.socket, pid: int, message: bytes) -> None:
        if message.startswith(FINDINGS_REQUEST):
            for piece in self.findings.scopes.answer(os.fsdecode(message.removeprefix(FINDINGS_REQUEST))):
                connection.send(json.dumps(piece).encode())
            return
        if len(message) != QUESTION_SIZE + RECORD_SIZE:
            self.output.fail("version", f"process {pid} has the shim of another version of clcheck")
            return
        thread = WaitingThread(connection, pid, message, self.channel.turn)
        try:
            if thread.question.needs_counters:
                thread.share_counters(self.counters.descriptor)
            self.judge.answer(thread, self._process(pid, thread.question.process))
        except (GoneError, ConnectionError):
            pass
        except Exception as error:
            self.output.fail("question", f"cannot answer process {pid}: {type(error).__name__}: {error}")

    def _note_loss(self, pid: int, why: str) -> None:
        self.world.note_unchecked(f"the calls of process {pid}, which {why}")
        self.output.fail("lost", LOST)

    def _refuse(self, pid: int) -> None:
        if pid in descendants():  # a stranger has no say in the run
            self._note_loss(pid, "runs as another user")

    def _prepare(self) -> None:
        """Work that a later question, or the summary, would wait for. It is done when the program waits for nothing."""
        self.channel.wait_for_lull()
        while is_any_being_read():
            time.sleep(LULL)
            self.channel.wait_for_lull()
        hooks_for("", lib.PHASE_BEFORE), hooks_for("", lib.PHASE_OUTCOME), Call.view_for("")  # compile their patterns
        import_module("hashlib")
        if self.output.log:
            import_structlog()

    def watch(self, program: Program, listener: int) -> int:
        self.channel = Channel(listener, self._answer, self._refuse, partial(self.output.fail, "channel"))
        self.channel.start()
        with contextlib.suppress(RuntimeError):  # short of threads
            threading.Thread(target=self._prepare, daemon=True).start()
        program.wait()
        if (number := program.fatal_signal) not in (0, signal.SIGINT, signal.SIGPIPE):  # as a shell would have said
            self.output.say(f"{program.command[0]} ended with signal {number} ({signal.strsignal(number)})")
        left = program.wait_for_orphans(is_own=self.findings.modules.is_tool, say=self.output.say)
        self.channel.turn.acquire()  # for good: nothing may follow the summary
        for pid, name in left.items():
            self.world.note_unchecked(f"what process {pid} ({name}) does after the end of the run")
        for pid in program.signals.lost:
            self._note_loss(pid, "had no descriptor left, or is in another network namespace")
        if not program.fatal_signal:
            self.leaks.report(self.counters)
        self.findings.scopes.show_rest()
        return self._close(program)

    def _status(self, program: Program, levels: Counter[str]) -> int:
        settings = self.settings
        if program.status:
            return program.status
        if self.output.failures:
            return ClcheckError.exit_status
        if any(map(settings.fails_on, levels)):
            return 1
        saw_nothing = not self.world.saw_context and not settings.allow_no_opencl
        return 3 if saw_nothing or (settings.fail_on_unchecked and self.world.unchecked) else 0

    def _write_baseline(self, path: str, program: Program) -> None:
        if program.fatal_signal or not self.world.saw_context:
            self.output.say(f"{path} is left as it was, since the run was cut short or checked nothing")
            return
        accepted = [each.label for each in self.findings.known.values() if each.scopes and each.level != "note"]
        try:
            write_baseline(path, accepted)
        except OSError as error:
            self.output.fail("baseline", f"cannot write the baseline {path}: {error.strerror}")

    def _close(self, program: Program) -> int:
        world, output, counters = self.world, self.output, self.counters
        if counters.total(lib.COUNTER_LOST):
            output.fail("lost", LOST)
        if not world.saw_context and not self.settings.allow_no_opencl:
            world.note_unchecked(NO_OPENCL)
        if self.settings.write_baseline:
            self._write_baseline(self.settings.write_baseline, program)
        note_gaps(world, uses := kernel_uses(counters))
        kernels = list(kernel_records(world, uses))
        output.write("kernel", *kernels)
        logged = [each for each in self.findings.known.values() if each.scopes]
        levels = Counter(each.level for each in logged)
        summary: dict[str, Any] = {f"{level}s": levels[level] for level in ("error", "warning", "note")} | {
            "counts": {each.id: max(1, counters.total(each.counter)) for each in logged},
            "launches": sum(each["launches"] for each in kernels) + counters.total(world.nameless_launches),
            "processes": self.process_count,
            "unchecked": list(world.unchecked),
            "suppressed": sum(each.is_suppressed for each in self.findings.known.values()),
            "unused_suppressions": self.findings.suppressions.unused(),
            "targets": [each.name for each in world.targets],
            "command": program.command,
        }

        def ending() -> dict[str, Any]:
            return {"failures": list(output.failures.values()), "exit_status": self._status(program, levels)}

        output.write("summary", summary | ending())
        output.closing(summary | ending(), kernels)  # anew: writing the summary may have failed
        return self._status(program, levels)
