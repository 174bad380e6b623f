"""Replaces pytest by `clcheck run pytest`: a library can only be preloaded when a process starts."""

import os
import shlex
import sys

import pytest

from clcheck.configuration import nearest_configuration
from clcheck.launcher import launcher
from clcheck.preload import channel_name, inherited_scope
from clcheck.runner.entrance import start_ahead

RESTARTED = "CLCHECK_RESTARTED"  # or a failed preload would restart pytest for ever
OPTIONS = "CLCHECK_PYTEST_OPTIONS"  # those that the checker has been given; xdist's workers inherit it


def all_arguments(config: pytest.Config) -> list[str]:
    return [*config.getini("addopts"), *shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *sys.argv[1:]]


def _is_command_line(config: pytest.Config) -> bool:
    """Whether the process's command line starts this session and no more, so that repeating it does no harm."""
    arguments, program = list(config.invocation_params.args), "".join(sys.argv[:1])
    is_pytest = os.path.basename(program) in ("pytest", "py.test", "pytest-3") or program.endswith("pytest/__main__.py")
    return is_pytest and arguments == sys.argv[1:] == sys.orig_argv[len(sys.orig_argv) - len(arguments) :]


def _restart(config: pytest.Config, options: list[str]) -> None:
    variables, session = {RESTARTED: "1", OPTIONS: repr(options)}, [sys.executable, *sys.orig_argv[1:]]
    if not config.invocation_params.dir.is_relative_to(config.rootpath):  # the tests' project is somewhere else
        path = nearest_configuration(str(config.rootpath))
        options = [f"--config={path}", *options] if path else options
    command = [*launcher(int(pytest.ExitCode.USAGE_ERROR)), "run", *options, "--", *session]
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os.chdir(config.invocation_params.dir)
    os.execve(command[0], command, {**os.environ, **variables, **start_ahead(session, variables)})


def restart_if_possible(config: pytest.Config, options: list[str]) -> None:
    if RESTARTED in os.environ or not _is_command_line(config):
        return
    if inherited_scope() or not channel_name():  # a session within a test gets a checker of its own
        _restart(config, options)


def insist_on_checker(options: list[str]) -> None:
    """Returns only in a process that is checked as `options` say."""
    was_restarted = os.environ.pop(RESTARTED, None)
    if was_restarted and not channel_name():
        raise pytest.UsageError(f"clcheck could not be preloaded into {sys.executable}; try 'clcheck doctor'")
    if not channel_name():
        raise pytest.UsageError(
            "clcheck has to be in place before OpenCL is loaded, and it is too late for that in this process, which "
            "calls pytest.main(), is a remote worker, or asked for clcheck in a conftest.py. Start it with "
            "'clcheck run python ...', or use 'python -m pytest --clcheck'; --no-clcheck runs the tests unchecked"
        )
    if options and os.environ.get(OPTIONS) != repr(options):
        raise pytest.UsageError(f"'clcheck run' has started this process, so give {' '.join(options)} to that command")
