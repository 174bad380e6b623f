"""clcheck for any test framework: run a command, read a log, or capture findings. See docs/python-api.md."""

from clcheck.errors import ClcheckError, UsageError
from clcheck.testing.capturing import Capture, NotCheckedError, capture, is_checked
from clcheck.testing.findings import Finding, Frame
from clcheck.testing.logs import Log, read_log
from clcheck.testing.running import Run, run

__all__ = [
    "Capture",
    "ClcheckError",
    "Finding",
    "Frame",
    "Log",
    "NotCheckedError",
    "Run",
    "UsageError",
    "capture",
    "is_checked",
    "read_log",
    "run",
]
