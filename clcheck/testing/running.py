"""Runs a command under `clcheck run`."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from clcheck.errors import ClcheckError, NotExecutableError, NotFoundError, UsageError
from clcheck.launcher import launcher
from clcheck.testing.logs import Log, read_log

Word = str | os.PathLike[str]
ERRORS = {each.exit_status: each for each in (UsageError, NotExecutableError, NotFoundError)}


@dataclass(frozen=True)
class Run(Log):
    exit_status: int  # of `clcheck run`
    stdout: str = field(repr=False)
    stderr: str = field(repr=False)


def words(value: Word | Iterable[Word]) -> list[str]:
    """One word is not a list of letters."""
    return [os.fspath(each) for each in ([value] if isinstance(value, str | os.PathLike) else value)]


def run(
    command: Word | Sequence[Word],
    *,
    targets: Word | Iterable[Word] = (),
    ignore: str | Iterable[str] = (),
    options: Sequence[Word] = (),
    cwd: Word | None = None,
    env: Mapping[str, str] | None = None,
    input: str | None = None,
    timeout: float | None = None,
) -> Run:
    """`options` are further ones of `clcheck run`. The last four are as for `subprocess.run`."""
    given = [*(f"--target={each}" for each in words(targets)), *(f"--ignore={each}" for each in words(ignore))]
    given += words(options)
    if any(each.partition("=")[0] == "--log" for each in given):
        raise UsageError("run() keeps a log of its own; to choose the file, start 'clcheck run' and use read_log()")
    with tempfile.TemporaryDirectory(prefix="clcheck-") as folder:
        log = os.path.join(folder, "log.jsonl")
        with subprocess.Popen(
            [*launcher(), "run", "--quiet", f"--log={log.replace('%', '%%')}", *given, "--", *words(command)],
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(input, timeout)
            except BaseException:  # killing the checker alone would leave the program running
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
        if not os.path.exists(log) or not os.path.getsize(log):  # the program was never started
            cause = stderr.strip().removeprefix("clcheck: ") or f"clcheck ended with status {process.returncode}"
            raise ERRORS.get(process.returncode, ClcheckError)(cause)
        return Run(**vars(read_log(log)), exit_status=process.returncode, stdout=stdout, stderr=stderr)
