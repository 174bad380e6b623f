"""The pytest plugin. Every pytest session loads this module, so it imports the others only when it is asked to."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from clcheck.testing import Capture

# Each --clcheck-X is handed to `clcheck run` as --X. None marks a switch.
FORWARDED = {
    "target": ("NAME|FILE", "also apply this device's limits; repeatable"),
    "log": ("FILE", "write the findings as JSON Lines, for 'clcheck report'"),
    "fail-on": ("error|warning|never", "the lowest level that fails a test"),
    "on-violation": ("report|block|abort|trap", "what an error does to its call"),
    "ignore": ("RULE", "suppress a rule's findings; repeatable"),
    "baseline": ("FILE", "suppress the findings that this file lists"),
    "write-baseline": ("FILE", "accept this run's findings, and list them in this file"),
    "plugin": ("FILE", "load rules from a Python file; repeatable"),
    "config": ("FILE", "read this in place of the nearest clcheck.toml or pyproject.toml"),
    "leaks": (None, "report objects that are never released"),
    "allow-no-opencl": (None, "pass a session that creates no OpenCL context"),
    "fail-on-unchecked": (None, "fail if anything could not be checked"),
}
MARKERS = (
    "clcheck_expect(rule, ...): with --clcheck, the test must break each of these rules, and does not fail for it",
    "clcheck_ignore(rule, ...): with --clcheck, these rules do not fail the test",
)
RUNS_NO_TESTS = "help version markers collectonly showfixtures show_fixtures_per_test setupplan cacheshow"
CHECKING = "clcheck-checking"  # the name of the plugin object that does the work


@contextmanager
def _no_rewriting() -> Iterator[None]:
    """pytest would compile each of clcheck's modules anew, at every start where it cannot write its cache."""
    finders = sys.meta_path
    sys.meta_path = [each for each in finders if type(each).__name__ != "AssertionRewritingHook"]
    try:
        yield
    finally:
        sys.meta_path = finders


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("clcheck", "OpenCL API checks").addoption
    add("--clcheck", action="store_true", default=None, help="fail the tests that misuse OpenCL")
    add("--no-clcheck", action="store_false", default=None, dest="clcheck", help="do not, whatever else asks for it")
    for name, (metavar, summary) in FORWARDED.items():
        kind: dict[str, Any] = {"action": "append", "metavar": metavar} if metavar else {"action": "store_true"}
        add(f"--clcheck-{name}", help=summary, **kind)
    parser.addini("clcheck", "as if --clcheck were given", type="bool", default=False)


def _run_options(options: object) -> list[str]:
    words = []
    for name in FORWARDED:
        given = getattr(options, f"clcheck_{name.replace('-', '_')}", None)
        words += [f"--{name}"] if given is True else [f"--{name}={each}" for each in given or ()]
    return words


def _is_asked_for(config: pytest.Config, options: object) -> bool:
    asked = getattr(options, "clcheck", None)
    if asked is None:
        try:
            asked = config.getini("clcheck") or _run_options(options)
        except (ValueError, TypeError) as error:
            raise pytest.UsageError(f"the ini option clcheck must be true or false: {error}") from None
    return bool(asked) and not any(getattr(options, each, None) for each in RUNS_NO_TESTS.split())


def _start(config: pytest.Config, options: object, *, can_restart: bool) -> None:
    if not _is_asked_for(config, options):
        if "CLCHECK_HEAD_START" in os.environ:  # by name, since its module is not to be imported for nothing
            with _no_rewriting():
                from clcheck.pytest_plugin.restart import withdraw_head_start

            withdraw_head_start()
        return
    if int(pytest.__version__.partition(".")[0]) < 8:
        raise pytest.UsageError(f"--clcheck needs pytest 8 or newer, and this is {pytest.__version__}")
    with _no_rewriting():
        from clcheck.pytest_plugin.restart import get_checker, insist_on_checker

    run_options = _run_options(options)
    get_checker(config, run_options, can_restart=can_restart)
    insist_on_checker(run_options)
    with _no_rewriting():
        from clcheck.pytest_plugin.checking import Checking

    config.pluginmanager.register(Checking(config), CHECKING)


# Outside pytest's own wrapper, which redirects the output; and before any conftest.py has had a chance to run.
# The old style of wrapper, or merely installing clcheck would break an old pytest.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, None]:
    _start(early_config, early_config.known_args_namespace, can_restart=True)
    yield


def pytest_configure(config: pytest.Config) -> None:
    for line in MARKERS:
        config.addinivalue_line("markers", line)
    if not config.pluginmanager.has_plugin(CHECKING):  # a conftest.py may have asked, or have loaded this plugin
        _start(config, config.option, can_restart=False)


@pytest.fixture
def clcheck_findings(request: pytest.FixtureRequest) -> Capture:
    """The test's OpenCL errors and warnings so far. Without --clcheck, the test is skipped."""
    checking = request.config.pluginmanager.get_plugin(CHECKING)
    if not checking:
        pytest.skip("needs --clcheck")
    findings: Capture = checking.findings()
    return findings
