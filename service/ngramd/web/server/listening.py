"""The listening socket, and how the workers that share it keep their loads even."""

import contextlib
import mmap
import resource
import socket

from ngramd.errors import NgramdError

BACKLOG = 4096


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both_families = host == "::" and socket.has_dualstack_ipv6()
    try:
        return socket.create_server(
            (host, port), family=family, backlog=BACKLOG, dualstack_ipv6=both_families
        )
    except OSError as error:
        raise NgramdError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from None


def allow_open_files(wanted: int) -> None:
    """Raise the soft limit, which is as low as 256 on macOS, as far as the hard one allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


class Loads:
    """How many connections each worker has in use, in memory that forked processes share.

    Left to itself, whichever worker is awake accepts a whole burst of connections.
    """

    _ABSENT = -1

    def __init__(self, workers: int) -> None:
        self._counts = memoryview(mmap.mmap(-1, 8 * workers)).cast("i")
        for spare in range(
            workers, 2 * workers
        ):  # On SIGHUP, new workers start before old ones end.
            self._counts[spare] = self._ABSENT
        self._slots: dict[object, int] = {}  # kept by the master, and inherited
        self._own = 0

    def assign(self, worker: object) -> None:
        """Choose the slot of the worker that is about to be forked."""
        self._own = min(set(range(len(self._counts))) - set(self._slots.values()), default=0)
        self._slots[worker] = self._own

    def release(self, worker: object) -> None:
        self._counts[self._slots.pop(worker, 0)] = self._ABSENT

    def publish(self, count: int) -> None:
        self._counts[self._own] = count

    def withdraw(self) -> None:
        self._counts[self._own] = self._ABSENT

    def least(self) -> int | None:
        """The load of the least loaded worker that is listening."""
        return min((count for count in self._counts if count != self._ABSENT), default=None)
