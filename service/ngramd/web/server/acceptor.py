"""Taking this worker's share of new connections from the socket that all workers listen on."""

import contextlib
import errno
import math
import selectors
import socket
from time import monotonic

from ngramd.resources import spare_files
from ngramd.web.server.connection import Connection
from ngramd.web.server.listening import Loads
from ngramd.web.server.pool import Pool
from ngramd.web.sharing.pacer import is_readable

MAX_CONNECTIONS = 4096

_LEAST_CONNECTIONS = 8
_FILES_FOR_OTHER_USES = 32  # such as new models, pages and child processes
_RETRY_SECONDS = 0.002
_PATIENCE_SECONDS = 0.05  # how long a connection is left for a worker that may be stuck
_OUT_OF_FILES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)


class Acceptor:
    def __init__(self, listener: socket.socket, pool: Pool, loads: Loads, timeout: int) -> None:
        self.retry_at = math.inf  # While this is set, the listener is not watched.
        self.closed_at = math.inf
        self._listener, self._address = listener, listener.getsockname()
        self._pool, self._loads = pool, loads
        self._client_timeout = timeout
        self._capacity = MAX_CONNECTIONS
        self._load = self._surplus = 0
        self._deferred_since = math.inf
        listener.setblocking(False)
        pool.selector.register(listener, selectors.EVENT_READ)

    def accept(self, is_stopping: bool = False) -> None:
        """Take the waiting connections. A worker that is stopping then stops listening."""
        while is_readable(self._listener):
            if (not is_stopping and self._should_defer()) or not self._accept_one():
                self._watch(retry_at=monotonic() + _RETRY_SECONDS)
                return
        self._deferred_since = math.inf
        self._watch(retry_at=math.inf)
        if is_stopping:
            self._pool.selector.unregister(self._listener)
            self._listener.close()
            self.closed_at = monotonic()
            self._loads.withdraw()

    def measure_capacity(self) -> None:
        with contextlib.suppress(OSError):  # Counting the open files takes one more.
            room = len(self._pool) + spare_files() - _FILES_FOR_OTHER_USES
            self._capacity = min(max(room, _LEAST_CONNECTIONS), MAX_CONNECTIONS)

    def measure_load(self) -> None:
        """Tell the other workers, and plan to pass on connections if this one has far more."""
        self._load = self._pool.load()
        self._loads.publish(self._load)
        self._surplus = int(self._load - 1.25 * (self._loads.least() or 0) - 4) // 2

    def note_closed(self) -> None:
        if self.closed_at == math.inf:
            self._load = max(self._load - 1, 0)
            self._loads.publish(self._load)

    def may_keep_open(self) -> bool:
        """Whether a connection stays open after its answer. Closing it then loses no request."""
        if self.closed_at < math.inf:
            # Its client would connect again, perhaps just as another worker stops listening.
            return self._loads.least() is not None and monotonic() < self.closed_at + 1
        self._surplus -= 1
        return self._surplus < 0

    def _should_defer(self) -> bool:
        if self._load <= 1.125 * (self._loads.least() or 0) + 1:
            self._deferred_since = math.inf
            return False
        self._deferred_since = min(self._deferred_since, monotonic())
        return monotonic() < self._deferred_since + _PATIENCE_SECONDS

    def _accept_one(self) -> bool:
        """Returns whether there was room."""
        if len(self._pool) >= self._capacity and not self._pool.make_room():
            self._surplus = len(self._pool)  # Every busy connection gives way after its answer.
            return False
        try:
            client, _ = self._listener.accept()
        except OSError as error:
            if error.errno in _OUT_OF_FILES:
                return self._pool.make_room()
            return True  # Another worker took it, or its client left.
        self._pool.add(Connection(client, self._address, self._client_timeout))
        self._load += 1
        self._loads.publish(self._load)
        return True

    def _watch(self, retry_at: float) -> None:
        """A listener with a connection left waiting would wake the worker without end."""
        if retry_at < math.inf == self.retry_at:
            self._pool.selector.unregister(self._listener)
        elif self.retry_at < math.inf == retry_at:
            self._pool.selector.register(self._listener, selectors.EVENT_READ)
        self.retry_at = retry_at
