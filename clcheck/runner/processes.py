"""What /proc says about the processes of a run."""

import os
from collections.abc import Container


def read_proc(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return file.read()
    except OSError:
        return b""


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def descendants(but: Container[int] = ()) -> dict[int, str]:
    """The names of clcheck's living ones, by process id, without the families of those in `but`."""
    if not _has_children():  # the usual case, and a large machine has thousands of processes to read
        return {}
    children: dict[int, list[tuple[int, str]]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        name, _, rest = read_proc(pid, "stat").partition(b"(")[2].rpartition(b") ")
        fields = rest.split()
        if fields and pid not in but and (fields[0] != b"Z" or int(fields[17]) > 1):  # a zombie may have threads left
            children.setdefault(int(fields[1]), []).append((pid, os.fsdecode(name)))
    found = list(children.get(os.getpid(), ()))
    for pid, _ in found:
        found += children.pop(pid, ())
    return dict(found)
