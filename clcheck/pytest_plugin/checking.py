"""Gives each test a scope, and turns its findings into the test's outcome."""

import contextlib
import sys
from collections.abc import Generator, Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import pytest

from clcheck.errors import ClcheckError, UsageError
from clcheck.terminal import printable
from clcheck.testing.capturing import Capture, Scope
from clcheck.testing.findings import Finding

if TYPE_CHECKING:
    from pytest import TerminalReporter  # which has this name from pytest 8.4 on

Report = pytest.TestReport | pytest.CollectReport
ATTACHED = "clcheck_passing"  # a report's findings that fail nothing, as text; xdist carries it to the controller


def _marked(item: pytest.Item, marker: str) -> list[str]:
    rules: list[str] = []
    for mark in item.iter_markers(marker):
        if mark.kwargs or not mark.args or not all(isinstance(each, str) for each in mark.args):
            raise UsageError(f'{marker} takes the names of rules, as in @pytest.mark.{marker}("work-group-size")')
        rules += mark.args
    return rules


def _texts(findings: Iterable[Finding], *, failing: bool) -> list[str]:
    shown = (each for each in findings if each.level != "note" and not each.record["ignored"])
    return list({each.id: str(each) for each in shown if each.record["fails"] == failing}.values())


def _fail(report: Report, node: pytest.Item | pytest.Collector | None, text: str) -> None:
    """The outcome is set afterwards, since an exception would be swallowed by an xfail mark."""
    if report.failed and hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("clcheck", text)  # type: ignore[union-attr]
    elif report.failed or not node:
        report.longrepr = f"{report.longrepr}\n\n{text}"
    else:
        failure = pytest.CallInfo.from_call(lambda: pytest.fail(text, pytrace=False), "call")
        assert failure.excinfo
        report.outcome, report.longrepr = "failed", node.repr_failure(failure.excinfo)
        vars(report).pop("wasxfail", None)


def _judge(
    report: Report, node: pytest.Item | pytest.Collector | None, found: list[Finding], faults: Iterable[str] = ()
) -> None:
    if failures := [*_texts(found, failing=True), *faults]:
        _fail(report, node, "\n\n".join(failures))
    if passing := _texts(found, failing=False):
        setattr(report, ATTACHED, passing)


class Checking:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        try:
            self.session = Scope("", shows=True)  # for all that happens outside tests
        except ClcheckError as error:
            raise pytest.UsageError(f"clcheck: {error}") from None
        self.test = self.session
        self.expected: list[str] = []
        self.faults: list[str] = []  # for the test's next report
        self.has_returned = False  # subtests are reported while their test is still running
        self.passing: dict[str, list[str]] = {}  # the tests of each finding
        self.outside: list[str] = []
        config.add_cleanup(self._close)

    def findings(self) -> Capture:
        return Capture(self.test)

    def pytest_report_header(self) -> str:
        return "clcheck: checking OpenCL calls"

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        if not isinstance(collector, pytest.File | pytest.Class):
            return (yield)
        scope = Scope(collector.nodeid, shows=True)
        report = yield
        _judge(report, collector, scope.close())
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, object, object]:
        self.has_returned = False
        try:
            self.expected = _marked(item, "clcheck_expect")
            self.test = Scope(item.nodeid, [*self.expected, *_marked(item, "clcheck_ignore")], shows=True)
        except UsageError as error:  # raised from here, it would keep other plugins' hooks from running
            self.expected, self.faults = [], [str(error)]
            self.test = Scope(item.nodeid, shows=True)
        except ClcheckError as error:
            pytest.exit(f"clcheck: {error}", error.exit_status)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self.has_returned = True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self.test is self.session:  # another plugin has made a report without running the test
            return report
        scope, faults, self.faults = self.test, self.faults, []
        if report.when == "teardown":
            self.test = self.session
        try:
            found = scope.close() if report.when == "teardown" else scope.take()
        except ClcheckError as error:
            pytest.exit(f"clcheck: {error}", error.exit_status)
        if report.when == "call" and self.has_returned and report.passed:
            missing = (rule for rule in self.expected if not any(fnmatchcase(each.rule, rule) for each in scope.taken))
            faults += [f"clcheck_expect: the test did not break the rule {rule}" for rule in missing]
        _judge(report, item, found, faults)
        return report

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        """An xdist worker has died, perhaps of the very fault."""
        _judge(report, None, self.session.close_abandoned(crashitem))

    def pytest_runtest_logreport(self, report: Report) -> None:
        for text in getattr(report, ATTACHED, ()):
            self.passing.setdefault(text, []).append(report.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.pytest_runtest_logreport(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(self.config, "workerinput"):  # the controller takes what is left in a worker's scope
            return
        try:
            found = self.session.close()
        except ClcheckError as error:
            self.outside = [str(error)]
        else:
            self.outside = _texts(found, failing=True)
            for text in _texts(found, failing=False):
                self.passing.setdefault(text, [])
        if self.outside and session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "TerminalReporter") -> None:
        if self.passing:
            terminalreporter.section("clcheck: findings that fail no test", yellow=True)
        for text, tests in self.passing.items():
            others = f" and {len(tests) - 1:,} more" * (len(tests) > 1)
            terminalreporter.line(f"{printable(tests[0])}{others}\n{text}\n" if tests else f"{text}\n")
        if self.outside:
            terminalreporter.section("clcheck: failures outside any test", red=True)
            terminalreporter.line("\n\n".join(self.outside))
        self.outside = []

    def _close(self) -> None:
        """With --no-summary, or if the session never started, nothing else shows why the run fails."""
        if self.session.is_open and not hasattr(self.config, "workerinput"):
            with contextlib.suppress(ClcheckError):
                self.outside = _texts(self.session.close(), failing=True)
        for text in self.outside:
            print(text, file=sys.stderr)
