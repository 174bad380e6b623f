"""Checks what can be checked beforehand, and starts the program. The rest of clcheck is imported while it loads."""

import _socket  # the socket module would delay the program by milliseconds
import gc
import os
import re
import resource
import sys

from clcheck import _shim
from clcheck.errors import ClcheckError, UsageError
from clcheck.runner.counters import Counters
from clcheck.runner.program import Program
from clcheck.runner.signals import signals_held
from clcheck.runner.spawn import locate, reserve_standard_descriptors
from clcheck.settings import Settings

STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}


def _expand(match: re.Match[str]) -> str:
    if match[1] in ("h", "p", "%"):
        return {"h": os.uname().nodename, "p": str(os.getpid()), "%": "%"}[match[1]]
    if not match[2]:
        raise UsageError("in --log, %q needs the name of a variable, as in %q{RANK}")
    if match[2] not in os.environ:
        raise UsageError(f"--log names the variable {match[2]}, which is not set")
    return os.environ[match[2]]


def _open_log(pattern: str, inputs: list[str | None]) -> int:
    path = re.sub(r"%([hp%]|q(?:\{([^}]*)\})?)", _expand, pattern) if "%" in pattern else pattern
    if not path:
        raise UsageError("the name of the log is empty")
    if path in STANDARD_STREAMS:  # opening one anew would cut short the file that it has been sent to
        return os.dup(STANDARD_STREAMS[path])
    if os.path.isfile(path) and any(each and os.path.isfile(each) and os.path.samefile(path, each) for each in inputs):
        raise UsageError(f"the log {path} would overwrite a file that this run reads")
    try:
        return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o666)
    except OSError as error:
        raise UsageError(f"cannot write the log {path}: {error.strerror}") from None


def _environment(channel: str) -> dict[bytes, bytes]:
    # Python changes its own environment at start-up, for the C locale; the program gets the original.
    with open("/proc/self/environ", "rb") as file:
        pairs = (each.partition(b"=") for each in file.read().split(b"\0"))
        environment = {name: value for name, _, value in pairs if name}
    library = os.path.abspath(_shim.__file__)
    if set(library) & set(" \t\n:$"):  # LD_PRELOAD has no way to quote these
        library = f"/proc/{os.getpid()}/fd/{os.open(library, os.O_RDONLY)}"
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


def _listen() -> tuple[str, int]:
    """An abstract socket leaves no file behind, even after SIGKILL. Both ends check the other's user."""
    channel = f"clcheck-{os.getpid()}-{os.urandom(16).hex()}"  # native/channel.c reads the process id
    try:
        listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
        listener.bind(f"\0{channel}")
        listener.listen(4096)
    except OSError as error:
        raise ClcheckError(f"cannot open the socket for the program's questions: {error.strerror}") from None
    return channel, listener.detach()


def run(command: list[str], settings: Settings) -> int:
    reserve_standard_descriptors()
    with signals_held():
        settings.check_rule_names()
    path = locate(command[0])
    targets, baseline = [], {}
    if settings.targets:
        from clcheck.targets import resolve

        targets = resolve(settings.targets)
    if settings.baseline or settings.write_baseline:
        from clcheck.runner.baseline import check_writable, read_baseline

        if settings.write_baseline:
            check_writable(settings.write_baseline)
        elif settings.baseline:
            baseline = read_baseline(settings.baseline)
    counters = Counters()
    channel, listener = _listen()
    inputs = [path, settings.baseline, settings.write_baseline, *settings.targets, *settings.plugins]
    log = None if settings.log is None else _open_log(settings.log, inputs)
    program = Program(path, command, _environment(channel))

    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # each open question takes a descriptor
    sys.setswitchinterval(0.0005)  # a question must not wait long for a thread that is importing
    gc.disable()  # imports leave little garbage, and the program's first call waits for them
    from clcheck.runner.session import Session

    session = Session(settings, targets, baseline, log, counters)
    gc.freeze()
    gc.enable()
    status = session.watch(program, listener)
    gc.freeze()  # spares the exit a last collection
    return status
