"""Makes findings of problems: one for each fault, logged once and then counted."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.call import Call
from clcheck.model.numbers import shown
from clcheck.model.world import World
from clcheck.rules.api import Problem, Rule
from clcheck.runner.output import Output
from clcheck.runner.stacks import Frame, Stack, as_records
from clcheck.runner.suppressions import Suppressions
from clcheck.runner.symbols import Modules
from clcheck.runner.thread import WaitingThread

Record = dict[str, Any]
SCOPE_SEPARATOR = "\x1f"  # what follows it keeps scopes apart, and is not shown


@dataclass(eq=False)
class Finding:
    id: str
    level: str
    counter: int
    is_suppressed: bool
    label: Record  # what a baseline says of it
    scopes: set[str] = field(default_factory=set)


def _number(value: int | None) -> int | None:
    return None if value is None else int(shown(value))


def _identity(call: Call, rule: Rule, problem: Problem) -> Record:
    argument = problem.argument
    if argument is None and isinstance(call, SetArgument) and call.kernel:
        argument = call.argument
    index = argument.index if isinstance(argument, Argument) else None
    return {
        "rule": rule.name,
        "call": call.name,
        "kernel": call.kernel.name if call.kernel else None,
        "arg": argument.name if isinstance(argument, Argument) else argument,
        "arg_index": call["arg_index"] if "arg_index" in call else index,
    }


def _figures(call: Call, problem: Problem) -> Record:
    breach = problem.breach
    devices = [each for _, each in breach.objectors if not each.is_target] if breach else []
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


class Findings:
    def __init__(self, world: World, levels: dict[str, str], suppressions: Suppressions, output: Output) -> None:
        self.world, self.levels, self.suppressions, self.output = world, levels, suppressions, output
        self.modules = Modules()
        self.known: dict[tuple[object, ...], Finding] = {}
        self.by_scope: dict[str, list[Record]] = {}
        self._namesakes: Counter[str] = Counter()

    def finding_for(self, identity: Record, level: str, variant: str, site: tuple[Frame, ...], stack: Stack) -> Finding:
        key = (*identity.values(), level, variant, site)
        if key not in self.known:
            # An argument's index stands for its name, which a cached binary may have lost.
            named = identity | {"arg": None} if identity.get("arg_index") is not None else identity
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

    def publish(self, finding: Finding, record: Record, scope: str = "") -> None:
        record = {
            "level": finding.level,
            "id": finding.id,
            **record,
            "test": scope.partition(SCOPE_SEPARATOR)[0] or None,
        }
        self.output.finding(record, show=not finding.scopes)
        finding.scopes.add(scope)
        if scope:
            self.by_scope.setdefault(scope, []).append(record)

    def report(self, call: Call, thread: WaitingThread, rule: Rule, problem: Problem) -> Finding:
        identity, stack = _identity(call, rule, problem), Stack(thread.stack(), self.modules)
        if problem.breach and identity["kernel"]:
            for _, profile in problem.breach.objectors:
                self.world.kernel_use(identity["kernel"]).failed.setdefault(profile, set()).add(rule.name)
        finding = self.finding_for(identity, problem.level or rule.level, problem.variant, stack.site, stack)
        if finding.is_suppressed or thread.scope in finding.scopes:
            return finding
        related = [
            {"label": label, "stack": as_records(Stack(thread.frames_at(address), self.modules).frames)}
            for label, address in problem.history
        ]
        if thread.scope not in finding.scopes:  # another thread may have got there during those errands
            details = {"pid": thread.pid, "stack": as_records(stack.frames), "related": related or None}
            self.publish(finding, identity | _figures(call, problem) | details, thread.scope)
        return finding
