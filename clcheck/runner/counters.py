"""The checker's side of the counters that every process of the run shares."""

import errno
import mmap
import os
from collections.abc import Iterator

from clcheck._shim import ffi, lib
from clcheck.errors import ClcheckError

STRIPES_SIZE = 8 * lib.STRIPES * lib.COUNTERS


class Counters:
    def __init__(self) -> None:
        self.descriptor: int = lib.new_memory_file()
        size = STRIPES_SIZE + ffi.sizeof("struct names")  # only the pages in use take memory
        try:
            os.ftruncate(self.descriptor, size)
            memory = memoryview(mmap.mmap(self.descriptor, size))
        except OSError as error:
            reason = "'ulimit -f' is lower than that" if error.errno == errno.EFBIG else error.strerror
            raise ClcheckError(
                f"cannot share a sparse file of {size / 2**20:.0f} MiB with the program: {reason}"
            ) from None
        self._words = memory[:STRIPES_SIZE].cast("Q")
        self._names = ffi.from_buffer("struct names *", memory[STRIPES_SIZE:])

    def total(self, index: int) -> int:
        return sum(self._words[index :: lib.COUNTERS]) % 2**64

    def name_at(self, first: int) -> str:
        """Of the kernels whose counters start there."""
        entry = self._names.all[(lib.COUNTERS - first) // lib.COUNTERS_OF_NAME - 1]
        text: bytes = ffi.string(self._names.text + entry.start, entry.size)
        return text.decode(errors="replace")

    def of_names(self) -> Iterator[tuple[str, list[list[int]]]]:
        """Each name, with its counters in each stripe that a thread has joined."""
        joined, each = min(self._words[lib.COUNTER_THREADS], lib.STRIPES), lib.COUNTERS_OF_NAME
        start = lib.COUNTERS - min(self._names.count, lib.MOST_NAMES) * each
        stripes = [self._words[stripe * lib.COUNTERS :][start : lib.COUNTERS].tolist() for stripe in range(joined)]
        for at in range(0, lib.COUNTERS - start, each) if stripes else ():
            yield self.name_at(start + at), [stripe[at : at + each] for stripe in stripes]
