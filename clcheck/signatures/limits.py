"""Limits on one read. The stages poll them, because a thread gets no signals."""

import time

from clcheck.signatures.api import SourceError

MAX_CHARACTERS = 8 << 20
MAX_SECONDS = 5.0
MAX_INCLUDE_DEPTH = 64
MAX_DECLARATION_CHARACTERS = 256 << 10  # without initialisers and bodies; pycparser cannot be interrupted
MAX_EXPANSION_TOKENS = 1_000_000


class Budget:
    def __init__(self) -> None:
        self._deadline = time.monotonic() + MAX_SECONDS
        self.characters_left = MAX_CHARACTERS

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise SourceError(f"reading the source takes more than the time limit of {MAX_SECONDS:g} s")

    def spend(self, characters: int) -> None:
        """Account for text that is read, included or made by a macro."""
        self.characters_left -= characters
        if self.characters_left < 0:
            raise SourceError(
                f"the source, with its includes and macros, is over the size limit of {MAX_CHARACTERS >> 20} MB"
            )
        self.check_time()
