"""The checker's side of the counters that every process of the run shares."""

import errno
import mmap
import os

from clcheck._shim import lib
from clcheck.errors import ClcheckError


class Counters:
    def __init__(self) -> None:
        self.descriptor: int = lib.new_memory_file()
        size = 8 * lib.STRIPES * lib.COUNTERS  # only the pages in use take memory
        try:
            os.ftruncate(self.descriptor, size)
            self._words = memoryview(mmap.mmap(self.descriptor, size)).cast("Q")
        except OSError as error:
            reason = "'ulimit -f' is lower than that" if error.errno == errno.EFBIG else error.strerror
            raise ClcheckError(f"cannot share a sparse file of {size >> 20} MiB with the program: {reason}") from None

    def total(self, index: int) -> int:
        return sum(self._words[index :: lib.COUNTERS]) % 2**64

    def stripes(self, count: int) -> list[list[int]]:
        """The first counters of each stripe that a thread has joined, and of one at least."""
        joined = max(1, min(self._words[lib.COUNTER_THREADS], lib.STRIPES))
        return [self._words[stripe * lib.COUNTERS :][:count].tolist() for stripe in range(joined)]
