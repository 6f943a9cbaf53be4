"""The order in which requests work: short ones at once, and long ones by round robin.

Python runs one thread at a time, and each thread that wants to run slows all the others. So only
one long job works at any moment, and it pauses for short requests.
"""

import math
import threading
import time
from collections import deque

SHORT_SECONDS = 0.01  # A request that works for longer is a long job.

_PAUSE_SECONDS = 0.001
_LONGEST_PAUSE_SECONDS = 0.01  # so that a flood of short requests cannot starve the long ones


class Scheduler:
    def __init__(self) -> None:
        self.closes_at = math.inf  # when the worker must have answered everything, if it stops
        self._busy_until = 0.0
        self._queue: deque[threading.Event] = deque()  # The first has the turn.
        self._lock = threading.Lock()

    @property
    def is_contested(self) -> bool:
        return len(self._queue) > 1

    def enqueue(self) -> threading.Event:
        """A ticket, which is set when its turn comes."""
        ticket = threading.Event()
        with self._lock:
            self._queue.append(ticket)
            self._queue[0].set()
        return ticket

    def dequeue(self, ticket: threading.Event) -> None:
        with self._lock:
            self._queue.remove(ticket)
            if self._queue:
                self._queue[0].set()

    def note_short_work(self, until: float) -> None:
        self._busy_until = until + _PAUSE_SECONDS

    def pause_for_short_work(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while time.monotonic() < min(self._busy_until, deadline):
            time.sleep(_PAUSE_SECONDS)
