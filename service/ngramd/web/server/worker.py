"""A gunicorn worker that is as quick as a synchronous one, and that no request can block.

One thread, the leader, waits for connections and answers their requests itself. Passing each
request to a pool of threads would cost more than scoring it. When a slow client or a long job holds
the leader up, the main thread starts a new leader, and the old one ends with its request.
"""

import math
import os
import sys
import threading
import time
from time import monotonic

from gunicorn.workers.base import Worker

from ngramd.resources import return_free_memory
from ngramd.web.logs import log_fault
from ngramd.web.server.acceptor import Acceptor
from ngramd.web.server.connection import Connection
from ngramd.web.server.listening import Loads
from ngramd.web.server.pool import Pool
from ngramd.web.service import Service

TRIM_SECONDS = 2

_PATIENCE_SECONDS = 0.02
_SHORT_PATIENCE_SECONDS = 0.002
_POLL_SECONDS = 0.03  # how often a busy leader looks for new connections
_CHORE_SECONDS = 0.1
_IDLE_SECONDS_WHEN_STOPPING = 0.5
_LAST_ANSWER_SECONDS = 0.75  # At this long before the shutdown timeout, long jobs are refused.
# A short request needs the GIL several times, and by default would wait 5 ms for it each time.
_SWITCH_SECONDS = 0.001


class RelayWorker(Worker):  # type: ignore[misc]
    alive: bool
    # The master sets these before it forks.
    service: Service
    loads: Loads

    def run(self) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        settings = self.service.settings
        self._pool = Pool()
        self._acceptor = Acceptor(
            self.sockets[0].sock, self._pool, self.loads, settings.client_timeout
        )
        self._lock = self._pool.lock
        self._current: Connection | None = None  # being served by the leader
        self._former_leaders = 0
        self._poll_at = self._chores_at = self._trim_at = 0.0
        self._start_leader()
        while self.alive and self.ppid == os.getppid():
            self._supervise()

        self.alive = False
        deadline = monotonic() + settings.shutdown_timeout
        self.service.scheduler.closes_at = deadline - _LAST_ANSWER_SECONDS
        while (self._pool or self._acceptor.closed_at == math.inf) and monotonic() < deadline:
            self._supervise()

    def _supervise(self) -> None:
        """Watch the leader for a while, and then show the master a sign of life."""
        until = monotonic() + _CHORE_SECONDS
        while monotonic() < until:
            # Slow requests come in crowds, and each would otherwise get the full patience.
            patience = max(_PATIENCE_SECONDS / (1 + self._former_leaders), _SHORT_PATIENCE_SECONDS)
            time.sleep(patience / 2 if self._current else _PATIENCE_SECONDS / 4)
            self._relieve_leader(patience)
        self.notify()
        if monotonic() > self._trim_at:
            self._trim_at = monotonic() + TRIM_SECONDS
            self._acceptor.measure_capacity()
            return_free_memory()  # what large requests left behind

    def _relieve_leader(self, patience: float) -> None:
        with self._lock:
            if self._current is None or monotonic() - self._current.last_used < patience:
                return
            try:
                self._start_leader()
            except RuntimeError:  # No more threads are allowed, so the others wait for this one.
                return
            self._pool.detach(self._current)
            self._current = None
            self._former_leaders += 1

    def _start_leader(self) -> None:
        threading.Thread(target=self._lead, name="requests", daemon=True).start()

    def _lead(self) -> None:
        with self._lock:  # The thread that started this one is still handing over.
            pass
        try:
            while self._serve(self._next_connection()):
                pass
        except Exception as error:
            log_fault("worker failed", error)
            os._exit(1)  # No thread may be leading now. Gunicorn starts another worker.

    def _next_connection(self) -> Connection:
        pool, acceptor = self._pool, self._acceptor
        now = monotonic()
        while not pool.ready or now > self._poll_at:
            if now > self._chores_at:
                self._do_chores()
            timeout = 0 if pool.ready else min(self._chores_at, acceptor.retry_at) - now
            has_newcomer = pool.poll(timeout)
            now = monotonic()
            if has_newcomer or now > acceptor.retry_at:
                acceptor.accept(is_stopping=not self.alive)
                pool.poll(0)
            self._poll_at = now + _POLL_SECONDS
        connection = pool.take()
        if connection.is_new:  # The next look waits, so that newcomers cannot starve the others.
            self._poll_at = now + _POLL_SECONDS
        connection.last_used = now
        return connection

    def _do_chores(self) -> None:
        self._chores_at = monotonic() + _CHORE_SECONDS
        settings = self.service.settings
        idle_seconds = settings.keep_alive if self.alive else _IDLE_SECONDS_WHEN_STOPPING
        self._pool.close_silent(idle_seconds, settings.client_timeout)
        self._pool.close_excess_heads()
        if self.alive:
            self._acceptor.measure_load()
        elif self._acceptor.closed_at == math.inf:
            self._acceptor.accept(is_stopping=True)

    def _serve(self, connection: Connection) -> bool:
        """Returns whether this thread still leads."""
        self._current = connection
        stays_open = connection.serve(self.wsgi, self._acceptor.may_keep_open)
        with self._lock:
            is_leading = self._current is connection
            if is_leading:
                self._current = None
            else:
                self._former_leaders -= 1
            if stays_open:
                self._pool.give_back(connection, is_detached=not is_leading)
            else:
                self._pool.close(connection, is_detached=not is_leading)
                self._acceptor.note_closed()
        return is_leading
