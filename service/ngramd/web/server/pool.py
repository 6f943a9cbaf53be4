"""A worker's open connections: which is served next, and which are closed for being idle."""

import selectors
import threading
from collections import OrderedDict
from time import monotonic

from ngramd.web.server.connection import Connection
from ngramd.web.sharing.pacer import is_readable

_IN_USE_SECONDS = 5  # A connection adds to its worker's load for this long after a request.
_DISPENSABLE_SECONDS = 0.25  # After this much silence, one may be closed for room.
_USUAL_HEAD_BYTES, _MOST_LARGE_HEADS = 8192, 128


class Pool:
    """The leader calls this. With `lock`, other threads may `detach`, `give_back` and `close`."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.selector = selectors.DefaultSelector()
        self.ready: OrderedDict[Connection, None] = OrderedDict()  # in the order of service
        self._open: set[Connection] = set()
        self._waiting: dict[Connection, None] = {}  # not being served; the longest silent first

    def __len__(self) -> int:
        return len(self._open)

    def load(self) -> int:
        since = monotonic() - _IN_USE_SECONDS
        return len(self._open) - sum(each.last_used < since for each in list(self._waiting))

    def add(self, connection: Connection) -> None:
        self._open.add(connection)
        self.give_back(connection, is_detached=True)

    def poll(self, timeout: float) -> bool:
        """Queue the connections that have data. Returns whether the listener has a new one.

        A connection's first request goes ahead, or a health check would wait for all the others.
        """
        has_newcomer = False
        for key, _ in self.selector.select(timeout):
            if (connection := key.data) is None:
                has_newcomer = True
            else:
                self.ready[connection] = None
                if connection.is_new:
                    self.ready.move_to_end(connection, last=False)
        return has_newcomer

    def take(self) -> Connection:
        connection, _ = self.ready.popitem(last=False)
        del self._waiting[connection]
        return connection

    def detach(self, connection: Connection) -> None:
        """Stop watching a connection that another thread than the leader is serving."""
        self.selector.unregister(connection.socket)

    def give_back(self, connection: Connection, is_detached: bool) -> None:
        connection.last_used = monotonic()
        self._waiting[connection] = None
        if is_detached:
            self.selector.register(connection.socket, selectors.EVENT_READ, connection)

    def close(self, connection: Connection, is_detached: bool) -> None:
        if not is_detached:
            self.detach(connection)
        connection.socket.close()
        self._open.remove(connection)

    def close_silent(self, between_requests: float, within_request: float) -> None:
        """Close the connections that have been silent for longer than these seconds."""
        now = monotonic()
        for connection in list(self._waiting):
            silence = now - connection.last_used
            if silence < min(between_requests, within_request):
                break
            if silence > (within_request if connection.head_bytes else between_requests):
                self._close_if_silent(connection)

    def close_excess_heads(self) -> None:
        """Bound the memory of unfinished heads, which no budget has counted yet."""
        large = [each for each in list(self._waiting) if each.head_bytes > _USUAL_HEAD_BYTES]
        for connection in large[:-_MOST_LARGE_HEADS]:
            self._drop(connection)

    def make_room(self) -> bool:
        """Close the connection that has been silent longest. Returns whether there was one."""
        since = monotonic() - _DISPENSABLE_SECONDS
        silent = (each for each in list(self._waiting) if each.last_used < since)
        return any(map(self._close_if_silent, silent))

    def _close_if_silent(self, connection: Connection) -> bool:
        if connection in self.ready or is_readable(connection.socket):
            return False
        self._drop(connection)
        return True

    def _drop(self, connection: Connection) -> None:
        with self.lock:
            self.ready.pop(connection, None)
            del self._waiting[connection]
            self.close(connection, is_detached=False)
