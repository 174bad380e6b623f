"""Finds the function, file and line of an address in a module, with binutils."""

import bisect
import contextlib
import os
import re
import subprocess
from typing import NamedTuple

from clcheck.model.lazy import lazy
from clcheck.runner.line_tables import LineTables
from clcheck.runner.names import short_name

MOST_OPEN = 16
# Nothing is preloaded into the tools, and they fetch nothing over the network.
ENVIRONMENT = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"}


class Line(NamedTuple):
    function: str
    file: str
    line: int


class Module:
    def __init__(self, path: str) -> None:
        self.path = path
        self.tool: subprocess.Popen[bytes] | None = None
        self._lines: dict[int, list[Line]] = {}
        self._tables = LineTables(path)

    def _ask(self, address: int) -> list[str]:
        if not self.tool:
            command = ["addr2line", "--addresses", "--functions", "--inlines", "--demangle", f"--exe={self.path}"]
            pipe = subprocess.PIPE
            self.tool = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=ENVIRONMENT)
        assert self.tool.stdin and self.tool.stdout
        # An answer has any number of inlined frames; the echo of a second address marks its end.
        os.write(self.tool.stdin.fileno(), f"{address:#x}\n0xffffffffffffffff\n".encode())
        answer: list[str] = []
        while (line := os.fsdecode(self.tool.stdout.readline())) and not line.startswith("0xffffffff"):
            answer.append(line.removesuffix("\n"))
        self.tool.stdout.readline(), self.tool.stdout.readline()
        return answer[1:]

    def lines_at(self, address: int) -> list[Line]:
        """Innermost first; none without debug information."""
        if address not in self._lines:
            lines = self._lines[address] = []
            with contextlib.suppress(OSError):  # the module may be gone by now, or binutils not installed
                answer = self._ask(address)
                for function, place in zip(answer[::2], answer[1::2], strict=False):
                    if match := re.fullmatch(r"(.+):([1-9]\d*)(?: \(discriminator \d+\))?", place):
                        lines.append(Line(short_name(function), os.path.normpath(match[1]), int(match[2])))
            if lines:
                lines[0] = lines[0]._replace(file=self._tables.true_file(address, lines[0].file))
        return self._lines[address]

    @lazy
    def _symbols(self) -> list[tuple[int, int, str]]:
        # nm takes ten times as long to start where a compiler's plugins are installed.
        command = ["readelf", "--syms", "--wide", "--demangle", self.path]
        try:
            listing = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=ENVIRONMENT).stdout
        except OSError:
            return []
        rows = re.findall(r"^ *\d+: (\w+) +(\w+) FUNC +\w+ +\w+ +\d+ ([^@\n]+)", os.fsdecode(listing), re.MULTILINE)
        return sorted((int(start, 16), int(size, 0), name) for start, size, name in rows)

    def symbol_at(self, address: int) -> tuple[str, int] | None:
        """With the offset of the return address, which follows `address`."""
        index = bisect.bisect(self._symbols, (address + 1,))
        start, size, name = self._symbols[index - 1] if index else (0, 0, "")
        return (short_name(name), address + 1 - start) if address < start + size else None

    def close(self) -> None:
        if self.tool:
            self.tool.communicate()
            self.tool = None


class Modules:
    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Module] = {}

    def get(self, path: str) -> Module:
        try:
            status = os.stat(path)  # a test suite may build one program after another under one name
            key: tuple[object, ...] = (path, status.st_ino, status.st_mtime_ns)
        except OSError:
            key = (path,)
        module = self._known.pop(key) if key in self._known else Module(path)
        self._known[key] = module  # now the last to be closed
        if len(self._known) > MOST_OPEN:
            self._known.pop(next(iter(self._known))).close()
        return module

    def is_tool(self, pid: int) -> bool:
        return any(each.tool and each.tool.pid == pid for each in list(self._known.values()))
