"""Takes the connections that bring questions. A thread waits on each, and one at a time holds the model."""

import contextlib
import os
import resource
import socket
import struct
import threading
import time
from collections.abc import Callable

from clcheck._shim import lib

CREDENTIALS = struct.Struct("iII")
SPARE_DESCRIPTORS = 64  # that open questions leave for imports, headers and binutils
LULL = 0.03  # seconds without a question, after which the program is taken to have settled down to its work


def _most_open() -> int:
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(descriptors // 4, descriptors - SPARE_DESCRIPTORS)


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """The process id and the user at the other end."""
    pid, user, _ = CREDENTIALS.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size))
    return pid, user


class Channel:
    """`answer` gets each message with its sender's process id; `refuse` gets that of another user's process."""

    def __init__(
        self,
        descriptor: int,
        answer: Callable[[socket.socket, int, bytes], None],
        refuse: Callable[[int], None],
        fail: Callable[[str], None],
    ) -> None:
        self.listener = socket.socket(fileno=descriptor)
        self.answer, self.refuse, self.fail = answer, refuse, fail
        self.turn = threading.Lock()
        self._counting = threading.Lock()
        self._idle = self._busy = 0
        self._last_change = 0.0

    def _count(self, idle: int, busy: int = 0) -> tuple[int, int]:
        with self._counting:
            self._idle += idle
            self._busy += busy
            self._last_change = time.monotonic()
            return self._idle, self._busy

    def start(self) -> None:
        self._count(idle=1)
        try:
            threading.Thread(target=self._serve, daemon=True).start()
        except RuntimeError as error:
            self._retire(str(error))

    def wait_for_lull(self) -> None:
        while (left := LULL if self._busy else self._last_change + LULL - time.monotonic()) > 0:
            time.sleep(left)

    def _retire(self, reason: str) -> None:
        """Short of threads or descriptors, the others take the questions in turn."""
        if not any(self._count(idle=-1)):
            self.fail(f"cannot take questions any more: {reason}")
            self.listener.close()  # so that no process waits for an answer

    def _serve(self) -> None:
        while True:
            try:
                connection = self.listener.accept()[0]
            except OSError as error:
                self._retire(str(error.strerror))
                return
            idle, busy = self._count(idle=-1, busy=1)
            if not idle and busy < _most_open():  # this question may have to wait for another
                self.start()
            with connection:
                self._take(connection)
            self._count(idle=1, busy=-1)

    def _take(self, connection: socket.socket) -> None:
        pid, user = peer_of(connection)
        if user != os.geteuid():
            with self.turn:
                self.refuse(pid)
            return
        with contextlib.suppress(ConnectionError):
            if message := connection.recv(lib.MESSAGE_SIZE):
                with self.turn:
                    self.answer(connection, pid, message)
