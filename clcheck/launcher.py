"""Starts the command line from another Python process."""

import os
import signal
import sys


def run_command_line(usage_status: int) -> None:
    from clcheck import cli, errors
    from clcheck.runner.entrance import take_over

    errors.UsageError.exit_status = usage_status
    try:
        sys.exit(cli.main())
    finally:
        if ahead := take_over():  # the run was refused before it could
            os.kill(ahead[0], signal.SIGKILL)


def launcher(usage_status: int = 2) -> list[str]:
    """Like `python -m clcheck`, but with this very copy of clcheck, and blind to modules in the working directory."""
    flags = {"-I": sys.flags.isolated, "-E": sys.flags.ignore_environment, "-s": sys.flags.no_user_site}
    home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    script = (
        f"import sys; sys.path[:] = [{home!a}, *filter(None, sys.path)]; import clcheck; del sys.path[0]; "
        f"import clcheck.launcher; clcheck.launcher.run_command_line({usage_status})"
    )
    return [sys.executable, *(flag for flag, is_set in flags.items() if is_set), "-c", script]
