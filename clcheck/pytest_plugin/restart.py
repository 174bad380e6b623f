"""Gets pytest under `clcheck run`: a library can only be preloaded when a process starts."""

import contextlib
import json
import os
import socket
import sys

import pytest

from clcheck.configuration import nearest_configuration
from clcheck.head_start import GO_AHEAD, HEAD_START, TAKEN, is_pytest
from clcheck.launcher import RESTARTED, become_checker
from clcheck.preload import channel_name, inherited_scope

OPTIONS = "CLCHECK_PYTEST_OPTIONS"  # those that the checker has been given; xdist's workers inherit it


def _is_command_line(config: pytest.Config) -> bool:
    """Whether the process's command line starts this session and no more, so that repeating it does no harm."""
    arguments = list(config.invocation_params.args)
    repeated = sys.orig_argv[len(sys.orig_argv) - len(arguments) :]
    return is_pytest("".join(sys.argv[:1])) and arguments == sys.argv[1:] == repeated


def _with_configuration(config: pytest.Config, options: list[str]) -> list[str]:
    if config.invocation_params.dir.is_relative_to(config.rootpath):
        return options
    path = nearest_configuration(str(config.rootpath))  # the tests' project is somewhere else
    return [f"--config={path}", *options] if path else options


def _claim_head_start() -> bool:
    """Whether this process has one. The mark is removed, or xdist's workers would inherit it."""
    return os.environ.pop(HEAD_START, None) == TAKEN and bool(channel_name())


def _tell_checker(message: bytes) -> None:
    """Returns once it has been read. A checker that has died shows at the next request."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection, contextlib.suppress(OSError):
        connection.connect(f"\0{channel_name()}")
        connection.send(message)
        connection.recv(1)


def withdraw_head_start() -> None:
    """The checker ends this process, and starts pytest anew without the shim."""
    if _claim_head_start():
        _tell_checker(b"withdraw")
        raise pytest.UsageError("clcheck has ended before pytest could start")


def get_checker(config: pytest.Config, options: list[str], *, can_restart: bool) -> None:
    if _claim_head_start():
        os.environ[OPTIONS] = repr(options)
        _tell_checker(GO_AHEAD + json.dumps(_with_configuration(config, options)).encode())
        return
    needs_one = inherited_scope() or not channel_name()  # a session within a test gets a checker of its own
    if needs_one and can_restart and RESTARTED not in os.environ and _is_command_line(config):
        os.chdir(config.invocation_params.dir)
        become_checker(_with_configuration(config, options), {OPTIONS: repr(options)})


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
