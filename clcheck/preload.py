"""Tells a Python process whether `clcheck run` watches it."""

import os
from functools import cache


def read_first_environment() -> dict[bytes, bytes]:
    """As the process was given it. Python changes its own at start-up, for the C locale."""
    with open("/proc/self/environ", "rb") as file:
        pairs = (each.partition(b"=") for each in file.read().split(b"\0"))
    return {name: value for name, _, value in pairs if name}


@cache
def first_environment() -> dict[str, str]:
    """What the shim has read. It may have hidden its variables since, and a test may have changed them."""
    return {os.fsdecode(name): os.fsdecode(value) for name, value in read_first_environment().items()}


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
