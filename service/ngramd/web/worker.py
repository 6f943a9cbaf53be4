"""A gunicorn worker that is as quick as a synchronous one, and that no request can block.

One thread, the leader, waits for connections and answers their requests itself. Passing each
request to a pool would cost more than scoring it. When a slow client or a long job holds the
leader up, the main thread starts a new leader, and the old one ends with its request.
"""

import contextlib
import os
import selectors
import socket
import threading
import time

from gunicorn.workers.base import Worker

from ngramd.resources import return_free_memory
from ngramd.web.connection import Connection
from ngramd.web.logs import log_fault

MAX_CONNECTIONS = 900  # within the usual limit of 1,024 open files
TRIM_SECONDS = 5

_PATIENCE_SECONDS = 0.02
_SHORT_PATIENCE_SECONDS = 0.001
_IDLE_SECONDS = 75  # longer than load balancers keep a connection, so that they close it first
_IDLE_SECONDS_WHEN_STOPPING = 0.5
_CHORE_SECONDS = 0.25


class RelayWorker(Worker):  # type: ignore[misc]
    alive: bool

    def run(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._lock = threading.Lock()
        self._connections: set[Connection] = set()
        self._held_up: set[Connection] = set()  # served by former leaders
        self._turn: Connection | None = None  # served by the leader
        self._listener = self.sockets[0].sock
        self._address = self._listener.getsockname()
        self._listener.setblocking(False)
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._start_leader()

        trimmed_at = time.monotonic()
        while self.alive and self.ppid == os.getppid():
            self._supervise(_IDLE_SECONDS)
            if time.monotonic() - trimmed_at > TRIM_SECONDS:
                trimmed_at = time.monotonic()
                return_free_memory()  # what large requests left behind

        self.alive = False
        self._selector.unregister(self._listener)
        self._listener.close()
        deadline = time.monotonic() + self.cfg.graceful_timeout
        while self._connections and time.monotonic() < deadline:
            self._supervise(_IDLE_SECONDS_WHEN_STOPPING)

    def _supervise(self, idle_seconds: float) -> None:
        """Watch the leader for a while, then show a sign of life and close idle connections."""
        until = time.monotonic() + _CHORE_SECONDS
        while time.monotonic() < until:
            # Slow clients come in crowds, and each would otherwise get the full patience.
            patience = max(_PATIENCE_SECONDS / (1 + len(self._held_up)), _SHORT_PATIENCE_SECONDS)
            time.sleep(patience / 2)
            self._relieve_leader(patience)
        self.notify()
        idle_since = time.monotonic() - idle_seconds
        with self._lock:
            for connection in self._connections - self._held_up - {self._turn}:
                if connection.last_used < idle_since:
                    self._hang_up(connection)

    def _relieve_leader(self, patience: float) -> None:
        with self._lock:
            connection = self._turn
            if connection is None or time.monotonic() - connection.last_used < patience:
                return
            self._turn = None
            self._held_up.add(connection)
            self._selector.unregister(connection.socket)
        self._start_leader()

    def _start_leader(self) -> None:
        threading.Thread(target=self._lead, name="requests", daemon=True).start()

    def _lead(self) -> None:
        try:
            while True:
                for key, _ in self._selector.select():
                    if key.data is None:
                        self._accept()
                    elif not self._take_turn(key.data):
                        return
        except Exception as error:
            log_fault("worker failed", error)
            self.alive = False  # gunicorn starts another

    def _accept(self) -> None:
        try:
            client, _ = self._listener.accept()
        except OSError:  # another worker took it
            return
        client.setblocking(True)
        connection = Connection(client, self._address)
        with self._lock:
            if len(self._connections) >= MAX_CONNECTIONS:
                self._hang_up(min(self._connections, key=lambda other: other.last_used))
            self._connections.add(connection)
            self._selector.register(client, selectors.EVENT_READ, connection)

    def _take_turn(self, connection: Connection) -> bool:
        """Serve a readable connection. Returns whether this thread still leads."""
        connection.last_used = time.monotonic()
        self._turn = connection
        stays_open = connection.serve(self.wsgi, keep_open=self.alive)
        with self._lock:
            leading = self._turn is connection
            if leading:
                self._turn = None
                if not stays_open:
                    self._selector.unregister(connection.socket)
            else:
                self._held_up.remove(connection)
                if stays_open:
                    connection.last_used = time.monotonic()
                    self._selector.register(connection.socket, selectors.EVENT_READ, connection)
            if not stays_open:
                self._connections.discard(connection)
                connection.socket.close()
        return leading

    def _hang_up(self, connection: Connection) -> None:
        """End a connection. The thread that next reads from it then closes the socket."""
        self._connections.discard(connection)
        with contextlib.suppress(OSError):
            connection.socket.shutdown(socket.SHUT_RDWR)
