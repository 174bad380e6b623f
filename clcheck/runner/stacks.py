"""Turns the shim's raw frames into a finding's stack, and says which of them make its call site."""

import os
import re
from itertools import takewhile
from typing import Any, NamedTuple

from clcheck.model.lazy import lazy
from clcheck.runner.symbols import Modules
from clcheck.runner.thread import RawFrame

SITE_FRAMES = 4
HASHED_FRAMES = 12  # as in native/stacks.c: a clearance knows nothing of deeper ones

INTERPRETER = re.compile(r"/(lib)?python[\d.]*[a-z]*(\.so[^/]*)?$")
INTERPRETER_FUNCTION = re.compile(r"_?Py(Eval|Object|CFunction|Vectorcall)_")  # of one that is linked into its host
LIBC = re.compile(r"/(libc|libpthread|ld-linux)[-.][^/]*$")
LIBRARY_MODULE = re.compile(
    r"/(libc|libpthread|libstdc\+\+|libgomp|libffi|ld-linux|lib[at]san|libjvm|libjli|libpocl|libOpenCL|_ctypes|_cffi_backend)"
    r"[-.][^/]*$|/pyopencl/"
)
LIBRARY_FILE = re.compile(
    r"^/usr/(local/)?include/|/CL/\w+\.hpp$|/include/c\+\+/"
    r"|/(pyopencl|pytools|_pytest|pluggy|xdist|execnet)/.*\.py$|/pytest/__main__\.py$|/bin/pytest$|/clcheck/\w*plugin\w*\.py$"
    r"|/lib/python[\d.]+t?/(?!site-packages|dist-packages)|^<(frozen|generated|pyopencl)"
)
INSTALLED = re.compile(r"/(site|dist)-packages/")


class Frame(NamedTuple):
    function: str | None
    file: str | None
    line: int | None
    module: str | None
    offset: int | None
    library: bool

    @property
    def lasting_name(self) -> tuple[str, str]:
        """What is left on another machine, and after edits that only move lines."""
        function = re.sub(r"\.(constprop|isra|part|cold|lto_priv|llvm).*", "", self.function or "")
        return function, os.path.basename(self.file or self.module or "").partition(".so")[0]


def as_records(frames: list[Frame]) -> list[dict[str, Any]]:
    return [{name: value for name, value in frame._asdict().items() if value is not False} for frame in frames]


def _is_interpreter(frame: RawFrame) -> bool:
    return bool(INTERPRETER.search(frame.path) or INTERPRETER_FUNCTION.match(frame.name))


def _without_start_up(frames: list[RawFrame]) -> list[RawFrame]:
    """Drops what calls main or a thread's function. That takes no symbols but libc's."""
    end = next((index for index, each in enumerate(frames) if each.name == "__libc_start_main"), len(frames))
    while end > 1 and LIBC.search(frames[end - 1].path):
        end -= 1
    return frames[: max(end, 1)]


class Stack:
    def __init__(self, raw: list[RawFrame], modules: Modules) -> None:
        self._modules = modules
        native, python = [each for each in raw if not each.is_python], [each for each in raw if each.is_python]
        if python:  # the interpreter's own frames say nothing that the Python ones do not
            native = list(takewhile(lambda each: not _is_interpreter(each), native))
        native = _without_start_up(native)
        self._python = [
            Frame(e.name, os.path.normpath(e.path), e.place, None, None, bool(LIBRARY_FILE.search(e.path)))
            for e in python
        ]
        self._hashed, self._deeper = self._resolve(native[:HASHED_FRAMES]), native[HASHED_FRAMES:]

    def _resolve(self, raws: list[RawFrame]) -> list[Frame]:
        return [frame for raw in raws for frame in self._native(raw)]

    def _native(self, raw: RawFrame) -> list[Frame]:
        if not raw.path:  # code that a JIT made
            return [Frame(None, None, None, None, None, True)]
        is_library = bool(LIBRARY_MODULE.search(raw.path) or INTERPRETER.search(raw.path))
        symbol = (raw.name, raw.offset) if raw.name else None
        if not is_library:
            module = self._modules.get(raw.path)
            if lines := module.lines_at(raw.place):
                return [Frame(*each, raw.path, None, bool(LIBRARY_FILE.search(each.file))) for each in lines]
            symbol = module.symbol_at(raw.place) or symbol
        name, offset = symbol or (None, raw.place)
        return [Frame(name, None, None, raw.path, offset, is_library)]

    @lazy
    def frames(self) -> list[Frame]:
        return self._hashed + self._resolve(self._deeper) + self._python

    @lazy
    def own(self) -> list[Frame]:
        """The frames that are not of the system or of bindings, as deep as a clearance can tell sites apart."""
        return [each for each in self._hashed + self._python if not each.library] or self._hashed[:1]

    @lazy
    def site(self) -> tuple[Frame, ...]:
        """The top few frames; and below an installed package, the user's line that called it."""
        callers = [each for each in self.own if not INSTALLED.search(each.file or each.module or "")]
        return tuple(dict.fromkeys([*self.own[:SITE_FRAMES], *callers[:1]]))
