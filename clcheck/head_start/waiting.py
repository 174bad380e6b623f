"""The checker's side of a head start: it loads, and waits to hear from the plugin what it is to check."""

import gc
import json
import os
import select
import signal
import socket
import sys
from importlib import import_module
from typing import NoReturn

from clcheck import launcher
from clcheck.head_start import GO_AHEAD, HEAD_START, WITHDRAWN
from clcheck.launcher import RESTARTED
from clcheck.preload import first_environment
from clcheck.rules.catalogue import load_rules
from clcheck.runner.channel import peer_of
from clcheck.runner.entrance import STARTED_AHEAD, started_ahead
from clcheck.runner.program import POLL, shell_status

LARGEST_MESSAGE = 1 << 20  # more than a socket will carry


def _start_anew(pid: int, session: list[str]) -> NoReturn:
    """No conftest.py has run yet, so this repeats no more than the plugin's own restart would."""
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    kept = {name: value for name, value in first_environment().items() if name not in (STARTED_AHEAD, RESTARTED)}
    os.execve(session[0], session, kept | {HEAD_START: WITHDRAWN})


def _options(pid: int, listener: socket.socket, session: list[str]) -> list[str]:
    arrivals = select.poll()
    arrivals.register(listener, select.POLLIN)
    while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
        if not arrivals.poll(POLL * 1000):
            continue
        with listener.accept()[0] as connection:
            if peer_of(connection)[1] != os.geteuid():  # a stranger has no say in the run
                continue
            message = connection.recv(LARGEST_MESSAGE)
            if not message.startswith(GO_AHEAD):  # nothing is to be checked, or another plugin has called OpenCL
                _start_anew(pid, session)
            return list(json.loads(message.removeprefix(GO_AHEAD)))
    sys.exit(shell_status(ended[1]))  # as for --version, or a broken ini file


def run_command_line(usage_status: int) -> None:
    gc.disable()  # as runner/start.py does for its imports
    import_module("clcheck.cli.run"), import_module("clcheck.runner.session"), load_rules(installed=False)
    ahead, options_at = started_ahead(), sys.argv.index("--")
    assert ahead
    with socket.socket(fileno=os.dup(ahead[1])) as listener:
        sys.argv[options_at:options_at] = _options(ahead[0], listener, sys.argv[options_at + 1 :])
    launcher.run_command_line(usage_status)
