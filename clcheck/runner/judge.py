"""Answers one question: runs the rules and the hooks on the call, and sends the verdict with its clearance."""

import contextlib
import traceback
from collections.abc import Callable, Mapping
from functools import cache

from clcheck._shim import lib
from clcheck.hooks import hooks_for
from clcheck.hooks.builds import adopt_linked_program
from clcheck.model.call import Call
from clcheck.model.opencl import CONSTANTS, function_numbered
from clcheck.model.trace import Trace, UnreadableError
from clcheck.model.world import Process, World
from clcheck.rules.api import Finder, Problem, Rule
from clcheck.rules.pointers import invalid_pointer, unreadable
from clcheck.rules.refusals import api_error
from clcheck.runner.assembly import TooLongError, assemble
from clcheck.runner.findings import Findings
from clcheck.runner.flat import flatten
from clcheck.runner.thread import WaitingThread
from clcheck.settings import Settings

ACTIONS = {"report": 0, "block": lib.DO_SKIP, "abort": lib.DO_ABORT, "trap": lib.DO_TRAP}
FREELY_CLEARED = 64

_view_for = cache(Call.view_for)


def _place_of(error: BaseException) -> str:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if "/clcheck/model/" not in each.filename]
    return f"{type(error).__name__}: {error} ({frames[-1].filename}:{frames[-1].lineno})"


class Judge:
    def __init__(
        self,
        settings: Settings,
        world: World,
        rules: Mapping[str, Rule],
        findings: Findings,
        fail: Callable[[str, str], None],
    ) -> None:
        self.settings, self.world, self.findings, self.fail = settings, world, findings, fail
        self.rules = sorted(rules.values(), key=lambda each: each is api_error)
        self._checks_for: Callable[..., list[tuple[Rule, Finder]]] = cache(self._find_checks)

    def _find_checks(self, view: type[Call], refused: bool) -> list[tuple[Rule, Finder]]:
        return [
            (rule, check.find)
            for rule in self.rules
            for check in rule.checks
            if check.refused == refused and issubclass(view, check.view)
        ]

    def _problems(self, call: Call, *, refused: bool) -> list[tuple[Rule, Problem]]:
        found: list[tuple[Rule, Problem]] = []
        wild = None
        for rule, find in self._checks_for(type(call), refused):
            if (call.bad_handles and not rule.on_bad_handles) or (rule is api_error and found):
                continue
            try:
                for problem in find(call) or ():
                    if not isinstance(problem, Problem):
                        raise TypeError(f"it yielded {type(problem).__name__}, and not Problem")
                    found.append((rule, problem))
            except UnreadableError as error:
                wild = error.address
            except (Exception, SystemExit) as error:
                self.fail(rule.name, f"rule {rule.name} failed in {call.name}: {_place_of(error)}")
        if wild is not None and not refused and not any(rule.level == "error" for rule, _ in found):
            found.append((invalid_pointer, unreadable(wild)))
        return found

    def _run_hooks(self, call: Call, phase: int) -> None:
        for hook in hooks_for(call.name, lib.PHASE_OUTCOME if phase == lib.PHASE_EXPLAINED else phase):
            with contextlib.suppress(UnreadableError):  # the driver will not get far with it either
                hook.run(call)

    def _report(self, call: Call, thread: WaitingThread, problems: list[tuple[Rule, Problem]]) -> None:
        """Logs the problems, and settles what they do to the call."""
        counted, stopping_code = set(), None
        for rule, problem in problems:
            level, code = problem.level or rule.level, problem.code or rule.code
            is_active = level == "error" and self.settings.on_violation == "block"
            if not problem.is_echo:
                finding = self.findings.report(call, thread, rule, problem)
                is_active = finding.level == "error" and not finding.is_suppressed
                if finding.counter not in counted:
                    counted.add(finding.counter)
                    call.trace.effect(call.trace.always, lib.OP_COUNT, 0, finding.counter)
            if is_active:
                stopping_code = stopping_code or code or "INVALID_OPERATION"
            call.is_faulty |= is_active or level == "error"
            # What only a target objects to is no reason for this driver to refuse the call.
            if code and (not problem.breach or any(not each.is_target for _, each in problem.breach.objectors)):
                if level == "warning":
                    call.answer = CONSTANTS[code]
                else:
                    call.actions |= lib.DO_EXPLAINED
        action = ACTIONS[self.settings.on_violation]
        if stopping_code and action and (call.status is None or action != lib.DO_SKIP):
            call.actions |= action
            if action == lib.DO_SKIP:
                call.is_blocked, call.answer = True, CONSTANTS[stopping_code]

    def _examine(self, call: Call, thread: WaitingThread) -> None:
        phase = thread.question.phase
        if phase == lib.PHASE_BEFORE:
            if adopt_linked_program(call):
                return
            self._report(call, thread, self._problems(call, refused=False))
            self._run_hooks(call, phase)
            if call.is_blocked:
                call.trace.before.clear()
                call.trace.after.clear()
            return
        call.status = (int(call.register(lib.REG_STATUS)) ^ 2**31) - 2**31
        self._run_hooks(call, phase)
        if call.status and phase == lib.PHASE_OUTCOME and not call.actions & lib.DO_REPEAT:
            self._report(call, thread, self._problems(call, refused=True))

    def _is_worth_keeping(self, process: Process, key: tuple[int, int]) -> bool:
        """The shim never frees a clearance, so those of a call that keeps needing new ones are thinned out."""
        wanted = process.clearances[key] = process.clearances.get(key, 0) + 1
        return wanted <= FREELY_CLEARED or wanted % (wanted // (FREELY_CLEARED // 2)) == 0

    def answer(self, thread: WaitingThread, process: Process) -> None:
        question, trace = thread.question, Trace(thread)
        function = function_numbered(question.function)
        call = _view_for(function.name)(
            self.world, process, trace, function, list(question.registers), question.subject_state, question.detail
        )
        try:
            self._examine(call, thread)
        except Exception as error:
            self.fail(function.name, f"cannot check {function.name}: {_place_of(error)}")
            trace.reusable = False
        lasting, key = b"", (question.key, trace.filed(question.detail))
        if trace.reusable and self.settings.clearances and self._is_worth_keeping(process, key):
            if call.is_faulty:
                trace.confine_pointers()
            if thread.stack_was_taken:
                int(trace.compute(lib.OP_SITE))
                call.actions |= lib.DO_SITE_BOUND
            elif call.name == "clSetKernelArg" and question.phase == lib.PHASE_BEFORE and not call.actions:
                lasting = flatten(trace, key) or b""
            with contextlib.suppress(TooLongError):
                lasting = lasting or assemble(trace, key, call.actions, call.answer, reusable=True)
        once = assemble(trace, key, call.actions, call.answer, reusable=False)
        thread.give_verdict(once, lasting)
        trace.steps.clear()  # they refer back to the trace
