"""Lets a service share a process between long jobs and short ones.

The library does long work in slices of a few milliseconds, and calls `checkpoint` between them.
That does nothing unless the thread has a pacer, as a request's thread has. A pacer may pause the
job there, or end it by raising, so hold no lock across these calls and leave nothing half done.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Protocol, TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.02


class Pacer(Protocol):
    def checkpoint(self) -> None: ...

    def reserve(self, size: int) -> None: ...

    def waiting(self) -> AbstractContextManager[None]: ...


current_pacer: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def checkpoint() -> None:
    """Mark the end of a slice of work."""
    if pacer := current_pacer.get():
        pacer.checkpoint()


def reserve(size: int) -> None:
    """Announce `size` bytes that the job will hold until it ends, before allocating them.

    Only what may far exceed the job's input needs announcing, such as a large answer.
    """
    if pacer := current_pacer.get():
        pacer.reserve(size)


@contextlib.contextmanager
def waiting() -> Iterator[None]:
    """Let other jobs work while this one is blocked."""
    pacer = current_pacer.get()
    with pacer.waiting() if pacer else contextlib.nullcontext():
        yield


def wait_for(attempt: Callable[[], Result | None]) -> Result:
    """The first true result of `attempt`. The job can be ended while it waits."""
    while not (result := attempt()):
        with waiting():
            time.sleep(_POLL_SECONDS)
        checkpoint()
    return result
