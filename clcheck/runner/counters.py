"""The checker's side of the counters that every process of the run shares."""

import mmap
import os

from clcheck._shim import lib


class Counters:
    def __init__(self) -> None:
        self.descriptor: int = lib.new_memory_file()
        size = 8 * lib.STRIPES * lib.COUNTERS  # only the pages in use take memory
        os.ftruncate(self.descriptor, size)
        self._words = memoryview(mmap.mmap(self.descriptor, size)).cast("Q")

    def total(self, index: int) -> int:
        return sum(self._words[index :: lib.COUNTERS]) % 2**64

    def peak(self, index: int) -> int:
        return max(self._words[index :: lib.COUNTERS])
