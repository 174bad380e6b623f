"""With --leaks: a counter of living objects for each place that creates them."""

from typing import NamedTuple, cast

from clcheck.model.call import Call
from clcheck.rules.handles import leak, noun
from clcheck.runner.counters import Counters
from clcheck.runner.findings import Findings
from clcheck.runner.stacks import Stack, as_records
from clcheck.runner.thread import WaitingThread


class Origin(NamedTuple):
    call: str
    kind: str
    stack: Stack
    pid: int
    counter: int


class Leaks:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.origins: dict[tuple[object, ...], Origin] = {}

    def counter_for(self, call: Call, kind: str) -> int:
        thread = cast(WaitingThread, call.trace.thread)
        stack = Stack(thread.stack(), self.findings.modules)
        key = (call.name, kind, *stack.own)
        if key not in self.origins:
            _ = stack.frames  # resolved now, while the program's files are surely there
            self.origins[key] = Origin(call.name, kind, stack, thread.pid, call.world.new_counters(1))
        return self.origins[key].counter

    def report(self, counters: Counters) -> None:
        for call, kind, stack, pid, counter in self.origins.values():
            if not (count := counters.total(counter)):
                continue
            identity = {"rule": leak.name, "call": call}
            finding = self.findings.finding_for(identity, leak.level, kind, tuple(stack.own), stack)
            finding.counter = counter
            what = f"{count:,} {noun(kind)}{'s' * (count != 1)} created here {'was' if count == 1 else 'were'}"
            details = {
                "message": f"{what} never released",
                "hint": "match each creation and each retain with a release",
            }
            if not finding.is_suppressed:
                self.findings.publish(
                    finding, identity | details | {"actual": count, "pid": pid, "stack": as_records(stack.frames)}
                )
