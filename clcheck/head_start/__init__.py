"""Starts pytest under clcheck before pytest is imported, which spares the plugin its restart.

clcheck.pth calls `take` as Python starts, if --clcheck is among the arguments. That is only a guess: the plugin still
reads the options, and the checker waits for them (waiting.py).
"""

import os
import sys

HEAD_START = "CLCHECK_HEAD_START"  # TAKEN, or WITHDRAWN for a second try without one
TAKEN, WITHDRAWN = "taken", "withdrawn"
GO_AHEAD = b"run with "  # and the options of `clcheck run`, as JSON


def is_pytest(program: str) -> bool:
    return os.path.basename(program) in ("pytest", "py.test", "pytest-3") or program.endswith("pytest/__main__.py")


def _starts_pytest() -> bool:
    if sys.argv[0] != "-m":
        return is_pytest(sys.argv[0])
    word = sys.orig_argv[-len(sys.argv)]  # Python has yet to look for the module
    return (word.partition("m")[2] if word.startswith("-") else word) == "pytest"


def _names_an_option() -> bool:
    """pytest refuses an unknown option, so no test can run before the plugin has had its say."""
    words = [*os.environ.get("PYTEST_ADDOPTS", "").split(), *sys.argv[1:], "--"]
    return any(each.startswith("--clcheck") for each in words[: words.index("--")]) and "--no-clcheck" not in words


def take() -> None:
    """This can only import clcheck and the standard library: sys.path is not complete yet."""
    if "pytest" in sys.modules or not (_starts_pytest() and _names_an_option()):  # site.addsitedir() may call again
        return
    import signal

    from clcheck.launcher import become_checker
    from clcheck.preload import first_environment
    from clcheck.runner.entrance import CAN_BE_NAMED

    is_first = first_environment().keys().isdisjoint((HEAD_START, "CLCHECK_CHANNEL"))
    can_wait = signal.getsignal(signal.SIGCHLD) != signal.SIG_IGN  # or an early exit status would be lost
    if is_first and can_wait and CAN_BE_NAMED:
        become_checker([], {HEAD_START: TAKEN}, entry="clcheck.head_start.waiting")
