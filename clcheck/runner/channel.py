"""Takes the connections that bring questions. A thread waits on each, and one at a time holds the model."""

import contextlib
import os
import socket
import struct
import threading
from collections.abc import Callable

from clcheck._shim import lib

CREDENTIALS = struct.Struct("iII")


class Channel:
    def __init__(
        self, descriptor: int, answer: Callable[[socket.socket, int, bytes], None], fail: Callable[[str], None]
    ) -> None:
        self.listener = socket.socket(fileno=descriptor)
        self.answer, self.fail = answer, fail
        self.turn = threading.Lock()
        self._counting = threading.Lock()
        self._idle = 0

    def start(self) -> None:
        with self._counting:
            self._idle += 1
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            try:
                connection = self.listener.accept()[0]
            except OSError as error:
                self.fail(f"cannot take questions any more: {error.strerror}")
                self.listener.close()  # so that no process waits for an answer
                return
            with self._counting:
                self._idle -= 1
                is_last = not self._idle
            if is_last:  # this question may have to wait for another
                self.start()
            with connection:
                self._take(connection)
            with self._counting:
                self._idle += 1

    def _take(self, connection: socket.socket) -> None:
        pid, user, _ = CREDENTIALS.unpack(
            connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size)
        )
        if user != os.geteuid():
            return
        with contextlib.suppress(ConnectionError):
            if message := connection.recv(lib.MESSAGE_SIZE):
                with self.turn:
                    self.answer(connection, pid, message)
