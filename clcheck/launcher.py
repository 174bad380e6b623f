"""Starts the command line from another Python process."""

import os
import signal
import sys

from clcheck.runner.entrance import start_ahead, take_over

RESTARTED = "CLCHECK_RESTARTED"  # or a failed preload would restart pytest for ever
PYTEST_USAGE_ERROR = 4


def run_command_line(usage_status: int) -> None:
    from clcheck import cli, errors

    errors.UsageError.exit_status = usage_status
    try:
        sys.exit(cli.main())
    finally:
        if ahead := take_over():  # the run was refused before it could
            os.kill(ahead[0], signal.SIGKILL)


def launcher(usage_status: int = 2, entry: str = __name__) -> list[str]:
    """Like `python -m clcheck`, but with this very copy of clcheck, and blind to modules in the working directory.

    `entry` is the module whose `run_command_line` is called.
    """
    flags = {"-I": sys.flags.isolated, "-E": sys.flags.ignore_environment, "-s": sys.flags.no_user_site}
    home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    script = (
        f"import sys; sys.path[:] = [{home!a}, *filter(None, sys.path)]; import clcheck; del sys.path[0]; "
        f"import {entry}; {entry}.run_command_line({usage_status})"
    )
    return [sys.executable, *(flag for flag, is_set in flags.items() if is_set), "-c", script]


def become_checker(options: list[str], variables: dict[str, str], entry: str = __name__) -> None:
    """Replaces this pytest by `clcheck run` on the same command line, with `variables` in its environment."""
    variables, session = variables | {RESTARTED: "1"}, [sys.executable, *sys.orig_argv[1:]]
    command = [*launcher(PYTEST_USAGE_ERROR, entry), "run", *options, "--", *session]
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os.execve(command[0], command, {**os.environ, **variables, **start_ahead(session, variables)})
