"""What happens to a request at each of the library's checkpoints."""

import contextlib
import select
import socket
import threading
from collections.abc import Iterator
from http import HTTPStatus
from time import monotonic, thread_time

from ngramd.web.errors import Refusal
from ngramd.web.settings import MEGABYTE
from ngramd.web.sharing.budget import ByteBudget
from ngramd.web.sharing.scheduler import SHORT_SECONDS, Scheduler

NO_ROOM = "This worker has no room for so large a request just now. Try again soon."

_FREE_BYTES = 1 << 18  # A short request that needs less is not counted.
_LONG_JOB_BYTES = MEGABYTE  # the least that a long job counts for, which bounds their number
_SLICE_SECONDS = 0.003
_TURN_SECONDS = 0.02
_HANG_UP_POLL_SECONDS = 0.5


class RequestPacer:
    """Takes turns with other long jobs, and ends the request if it cannot or need not go on."""

    def __init__(
        self, scheduler: Scheduler, budget: ByteBudget, timeout: float, client: socket.socket | None
    ) -> None:
        self._scheduler, self._budget = scheduler, budget
        self._timeout = timeout
        self._client = client
        self._needed = 0  # bytes that the request has announced
        self.held = 0  # bytes that the budget counts for it
        self._ticket: threading.Event | None = None
        self._turn_ends = 0.0
        self._worked = 0.0
        self._short_until = thread_time() + SHORT_SECONDS  # Waiting for a core makes no job long.
        self._resumed = monotonic()
        self._slice_ends = self._resumed + SHORT_SECONDS
        scheduler.note_short_work(self._slice_ends)

    @property
    def is_in_the_way(self) -> bool:
        """Whether it holds room, and another request has lately found none."""
        return self.held > 0 and monotonic() < self._budget.refused_at + self._timeout

    def checkpoint(self) -> None:
        if (now := monotonic()) < self._slice_ends:
            return
        self._worked += now - self._resumed
        if self._worked > self._timeout:
            message = (
                f"The request needs more than {self._timeout:g} s of work. "
                "Split it into smaller ones, or raise --request-timeout."
            )
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message, retry=False)
        self._check_wanted()
        if thread_time() >= self._short_until:
            self._take_turns()
        self._resumed = monotonic()
        self._slice_ends = self._resumed + _SLICE_SECONDS

    def reserve(self, size: int) -> None:
        self._needed += size
        if self._needed > _FREE_BYTES:
            self._hold_at_least(self._needed)

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        self.suspend()
        try:
            yield
        finally:
            self._resumed = monotonic()

    def suspend(self) -> None:
        """Give up the turn until the next checkpoint."""
        self._worked += monotonic() - self._resumed
        self._resumed = monotonic()
        if self._ticket:
            self._end_turn()
            self._slice_ends = 0.0

    def start_piece(self, is_large: bool) -> None:
        """Begin the work on what has just arrived of the body, with the timeout anew."""
        self._worked, self._resumed = 0.0, monotonic()
        if is_large:
            self._slice_ends = self._short_until = 0.0

    def finish(self) -> None:
        if self._ticket:
            self._end_turn()
        else:
            self._scheduler.note_short_work(monotonic())

    def hold(self, size: int) -> bool:
        """Make the request's share of the budget `size` bytes, if there is room."""
        fits = self._budget.resize(self.held, size)
        self.held = size if fits else 0
        return fits

    def release(self) -> None:
        self.hold(0)

    def _hold_at_least(self, size: int) -> None:
        if size > self.held and not self.hold(size):
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, NO_ROOM)

    def _take_turns(self) -> None:
        if not self._turn_ends:  # It is no longer short, and must not pause for itself.
            self._scheduler.note_short_work(until=0)
        self._hold_at_least(_LONG_JOB_BYTES)
        if monotonic() > self._turn_ends and self._scheduler.is_contested:
            self._end_turn()
        if not self._ticket:
            self._ticket = self._scheduler.enqueue()
            while not self._ticket.wait(_HANG_UP_POLL_SECONDS):
                self._check_wanted()
            self._turn_ends = monotonic() + _TURN_SECONDS
        self._scheduler.pause_for_short_work()

    def _end_turn(self) -> None:
        if self._ticket:
            self._scheduler.dequeue(self._ticket)
            self._ticket = None

    def _check_wanted(self) -> None:
        if self._client and _has_hung_up(self._client):
            message = "The client closed the connection, so the work was stopped."
            raise Refusal(HTTPStatus.REQUEST_TIMEOUT, message)
        if monotonic() > self._scheduler.closes_at:
            message = "The service is shutting down. Send the request again."
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)


def is_readable(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(0))


def _has_hung_up(client: socket.socket) -> bool:
    try:
        return is_readable(client) and not client.recv(1, socket.MSG_PEEK)
    except ValueError:  # A TLS socket cannot peek.
        return False
    except OSError:
        return True
