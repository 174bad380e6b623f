"""Checks what can be checked beforehand, and starts the program. The rest of clcheck is imported while it loads."""

import gc
import os
import re
import resource
import sys
from functools import partial

from clcheck.errors import UsageError
from clcheck.runner.counters import Counters
from clcheck.runner.entrance import environment_for, listen, take_over
from clcheck.runner.program import Program
from clcheck.runner.signals import signals_held
from clcheck.runner.spawn import locate, reserve_standard_descriptors, spawn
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
    inputs = [path, settings.baseline, settings.write_baseline, *settings.targets, *settings.plugins]
    log = None if settings.log is None else _open_log(settings.log, inputs)
    if ahead := take_over():
        program, listener = Program(command, ahead[0]), ahead[1]
    else:
        channel, listener = listen()
        program = Program(command, partial(spawn, path, command, environment_for(channel)))

    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # each open question takes a descriptor
    sys.setswitchinterval(0.0005)  # a question must not wait long for a thread that is importing
    gc.disable()  # imports leave little garbage, and the program's first call waits for them
    from clcheck.runner.session import Session

    session = Session(settings, targets, baseline, log, counters)
    gc.freeze()
    gc.enable()
    return session.watch(program, listener)
