"""Tells a Python process whether `clcheck run` watches it."""

import os
from functools import cache


@cache
def first_environment() -> dict[str, str]:
    """What the shim has read. It may have hidden its variables since, and a test may have changed them."""
    with open("/proc/self/environ", "rb") as file:
        pairs = (os.fsdecode(each).partition("=") for each in file.read().split(b"\0"))
    return {name: value for name, _, value in pairs if name}


@cache
def channel_name() -> str | None:
    """The checker's socket, if this process is checked."""
    if name := first_environment().get("CLCHECK_CHANNEL"):
        import ctypes

        if hasattr(ctypes.CDLL(None), "PyInit__shim"):  # only a preloaded shim's symbols are global
            return name
    return None


def inherited_scope() -> str:
    """That of the test which started this process."""
    return first_environment().get("CLCHECK_SCOPE", "")
