"""What ties a program to its run: the socket for its questions, and its environment."""

import _socket  # the socket module would delay the program by milliseconds
import os

import clcheck
from clcheck.errors import ClcheckError
from clcheck.preload import read_first_environment
from clcheck.runner.spawn import reserve_standard_descriptors, spawn

STARTED_AHEAD = "CLCHECK_STARTED"
LIBRARY = os.path.abspath(f"{clcheck.__path__[0]}/_shim.abi3.so")  # a head start cannot import it: that takes cffi
CAN_BE_NAMED = not set(LIBRARY) & set(" \t\n:$")  # LD_PRELOAD has no way to quote these


def environment_for(channel: str) -> dict[bytes, bytes]:
    environment = read_first_environment()
    library = LIBRARY if CAN_BE_NAMED else f"/proc/{os.getpid()}/fd/{os.open(LIBRARY, os.O_RDONLY)}"
    others = environment.get(b"LD_PRELOAD", b"")
    if b"CLCHECK_SHIM" in environment:  # an outer run's: two shims would count every reference twice
        others = others.replace(environment[b"CLCHECK_SHIM"], b"").strip(b": ")
    environment[b"CLCHECK_SHIM"] = os.fsencode(library)
    environment[b"LD_PRELOAD"] = b":".join(filter(None, (os.fsencode(library), others)))
    environment[b"CLCHECK_CHANNEL"] = channel.encode()
    for name in (b"CLCHECK_SCOPE", b"CLCHECK_CARRIED"):
        environment.pop(name, None)
    # The shim supplies this default too, but a program may have its own.
    environment[b"ASAN_OPTIONS"] = (environment.get(b"ASAN_OPTIONS", b"") + b":verify_asan_link_order=0").lstrip(b":")
    return environment


def listen() -> tuple[str, int]:
    """An abstract socket leaves no file behind, even after SIGKILL. Both ends check the other's user."""
    channel = f"clcheck-{os.getpid()}-{os.urandom(16).hex()}"  # native/connection.c reads the process id
    try:
        listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
        listener.bind(f"\0{channel}")
        listener.listen(4096)
    except OSError as error:
        raise ClcheckError(f"cannot open the socket for the program's questions: {error.strerror}") from None
    return channel, listener.detach()


def start_ahead(command: list[str], variables: dict[str, str]) -> dict[str, str]:
    """For a process that is about to become `clcheck run`: starts the program now, to load while the checker does.

    Returns what the checker's environment needs for `take_over`. Until then, the program's first question waits.
    """
    if not CAN_BE_NAMED:
        return {}
    reserve_standard_descriptors()
    channel, listener = listen()
    added = {os.fsencode(name): os.fsencode(value) for name, value in variables.items()}
    pid = spawn(command[0], command, environment_for(channel) | added, lambda: None)
    os.set_inheritable(listener, True)
    return {STARTED_AHEAD: f"{pid} {listener}"}


def started_ahead() -> tuple[int, int] | None:
    """The process id and the listener of a program that was started ahead, until it is taken over."""
    if STARTED_AHEAD not in os.environ:
        return None
    pid, listener = map(int, os.environ[STARTED_AHEAD].split())
    os.set_inheritable(listener, False)
    return pid, listener


def take_over() -> tuple[int, int] | None:
    ahead = started_ahead()
    os.environ.pop(STARTED_AHEAD, None)
    return ahead
