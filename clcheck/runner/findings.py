"""Makes findings of problems: one for each fault, logged once and then counted."""

import contextlib
import json
from collections import Counter
from itertools import product, takewhile

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.numbers import shown
from clcheck.model.trace import UnreadableError
from clcheck.model.world import World
from clcheck.rules.api import Problem, Rule
from clcheck.runner.output import Output
from clcheck.runner.scopes import Record, Scope, Scopes
from clcheck.runner.stacks import Frame, Stack, as_records
from clcheck.runner.suppressions import Suppressions
from clcheck.runner.symbols import Modules
from clcheck.runner.thread import RawFrame, WaitingThread
from clcheck.settings import Settings


class Finding:
    def __init__(self, name: str, level: str, counter: int, is_suppressed: bool, label: Record) -> None:
        self.id, self.level, self.counter, self.is_suppressed = name, level, counter, is_suppressed
        self.label = label  # what a baseline says of it
        self.scopes: set[Scope | None] = set()  # those that it has been logged for
        self.was_shown = False


def _number(value: int | None) -> int | None:
    return None if value is None else int(shown(value))


def _within_test(frames: list[RawFrame]) -> list[RawFrame]:
    """Without pytest and whatever started it, such as xdist or coverage, which would change a finding's id."""
    return list(takewhile(lambda each: not (each.is_python and "/_pytest/" in each.path), frames))


def _identity(call: Call, rule: Rule, problem: Problem) -> Record:
    argument = problem.argument
    if argument is None and isinstance(call, SetArgument) and call.kernel:
        argument = call.argument
    index = argument.index if isinstance(argument, Argument) else None
    return {
        "rule": rule.name,
        "call": call.name,
        "kernel": call.known_kernel.name if call.known_kernel else None,
        "arg": argument.name if isinstance(argument, Argument) else argument,
        "arg_index": int(call["arg_index"]) if "arg_index" in call else index,
    }


def _figures(call: Call, problem: Problem) -> Record:
    breach = problem.breach
    devices = [each for _, each in breach.objectors if not each.is_target] if breach else []
    with contextlib.suppress(UnreadableError):  # the list of devices may be the fault
        devices += call.devices
    return {
        "message": str(problem.message),
        "hint": problem.hint and str(problem.hint),
        "detail": problem.detail,
        "actual": _number(breach.actual if breach else problem.actual),
        "limit": _number(breach.limit if breach else problem.limit),
        "device": devices[0].name if devices else None,
        "target": breach.profile.name if breach and breach.profile.is_target else None,
        "also": [{"name": each.name, "limit": limit} for limit, each in breach.objectors[1:]] or None
        if breach
        else None,
    }


def _kernels_concerned(call: Call) -> list[str]:
    """A program that breaks a limit fails for all its kernels."""
    if isinstance(call, BuildProgram):
        return [name for info in call.program.read() for name in info.kernels]
    return [call.known_kernel.name] if call.known_kernel else []


class Findings:
    def __init__(self, world: World, settings: Settings, suppressions: Suppressions, output: Output) -> None:
        self.world, self.levels, self.suppressions, self.output = world, settings.levels, suppressions, output
        self.modules = Modules()
        self.known: dict[tuple[object, ...], Finding] = {}
        self.scopes = Scopes(settings, output)
        self._namesakes: Counter[str] = Counter()
        self._delivered: set[tuple[Finding, Scope]] = set()

    def finding_for(self, identity: Record, level: str, variant: str, site: tuple[Frame, ...], stack: Stack) -> Finding:
        # An argument's index stands for its name, which a cached binary may have lost.
        named = identity | {"arg": None} if identity.get("arg_index") is not None else identity
        key = (*named.values(), level, variant, site)
        if key not in self.known:
            import hashlib  # takes milliseconds, which the program's first call would wait for

            lasting = [named, level, variant, [each.lasting_name for each in site]]
            name = hashlib.sha256(json.dumps(lasting).encode()).hexdigest()[:16]
            self._namesakes[name] += 1  # the same fault on another line of the same functions
            name += f"-{self._namesakes[name]}" * (self._namesakes[name] > 1)
            place = ":".join(filter(None, site[0].lasting_name[::-1])) if site else None
            label = {"id": name, "rule": identity["rule"], "kernel": identity.get("kernel"), "place": place}
            is_suppressed = self.suppressions.match(name, identity, stack.own)
            level = self.levels.get(identity["rule"], level)
            self.known[key] = Finding(name, level, self.world.new_counters(1), is_suppressed, label)
        return self.known[key]

    def _suppressed_twin(self, finding: Finding) -> Finding:
        """Where one test ignores a fault and another does not, the two are counted apart."""
        if finding.is_suppressed:
            return finding
        if (finding,) not in self.known:
            twin = Finding(finding.id, finding.level, self.world.new_counters(1), True, finding.label)
            self.known[finding,] = twin
        return self.known[finding,]

    def publish(self, finding: Finding, record: Record, scope: Scope | None = None) -> None:
        record = {"level": finding.level, "id": finding.id, **record, "test": (scope and scope.name) or None}
        is_held = bool(scope and self.scopes.deliver(scope, record, is_ignored=finding.is_suppressed))
        if not finding.is_suppressed:
            self.output.finding(record, show=not (is_held or finding.was_shown))
            finding.was_shown |= not is_held
            finding.scopes.add(scope)

    def report(self, call: Call, thread: WaitingThread, rule: Rule, problem: Problem) -> Finding:
        identity, stack = _identity(call, rule, problem), Stack(_within_test(thread.stack()), self.modules)
        if problem.breach:
            for kernel, (_, profile) in product(_kernels_concerned(call), problem.breach.objectors):
                self.world.broken_rules.setdefault(kernel, {}).setdefault(profile, set()).add(rule.name)
        finding = self.finding_for(identity, problem.level or rule.level, problem.variant, stack.site, stack)
        scope = self.scopes.find(thread.scope, thread.pid)
        if self.scopes.ignores(scope, rule.name):
            finding = self._suppressed_twin(finding)  # the scope still gets it, since a test may expect it
        elif finding.is_suppressed:
            return finding
        if (finding, scope) in self._delivered:
            return finding
        related = [
            {"label": label, "stack": as_records(Stack(thread.frames_at(address), self.modules).frames)}
            for label, address in problem.history
        ]
        if (finding, scope) not in self._delivered:  # another thread may have got there during those errands
            self._delivered.add((finding, scope))
            details = {"pid": thread.pid, "stack": as_records(stack.frames), "related": related or None}
            self.publish(finding, identity | _figures(call, problem) | details, scope)
        return finding
