"""The cache that workers share. Whatever state Redis is in, it can only cost a miss."""

import threading
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import redis
import xxhash
from redis.backoff import NoBackoff
from redis.retry import Retry

from ngramd.errors import InvalidInput
from ngramd.web.logs import log
from ngramd.web.metrics import Metrics

MAX_ENTRY_BYTES = 1 << 20
KEY_PREFIX = f"ngramd:{version('ngramd')}:"
TIMEOUT_SECONDS = 0.045  # a request reads and then writes, within 100 ms together
RETRY_SECONDS = 3.0

_LIFETIME_SECONDS = 24 * 3600
_CHECKSUM_BYTES = 8
_PROBE = ("GETRANGE", f"{KEY_PREFIX}probe", 0, 0)  # A user who may read may not be allowed PING.


class RedisLayer:
    """One connection behind a circuit breaker.

    A failure drops the connection, and requests then pass Redis by. Only a background thread
    connects, so no request waits for a name lookup or a handshake.
    """

    def __init__(self, url: str, metrics: Metrics) -> None:
        try:
            self._pool = redis.ConnectionPool.from_url(
                url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=1,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
            )
            self._new_connection()
        except (ValueError, TypeError):
            # The URL is not quoted, as it may hold a password.
            message = "--redis-url is not a Redis URL. Write it as redis://HOST:PORT/0."
            raise InvalidInput(message) from None
        self._metrics = metrics
        self._connection: Any = None
        self._in_use = threading.Lock()
        self._last_tried = -RETRY_SECONDS
        self._up: bool | None = None
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._stay_connected, name="redis", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def fetch(self, key: str, compute: Callable[[], bytes]) -> bytes:
        name = KEY_PREFIX + xxhash.xxh3_128_hexdigest(key.encode())
        # Unlike GET, this cannot be made slow by a huge value that something else stored.
        entry = self._call("GETRANGE", name, 0, MAX_ENTRY_BYTES + _CHECKSUM_BYTES) or b""
        value = entry[_CHECKSUM_BYTES:]
        hit = entry[:_CHECKSUM_BYTES] == _checksum(name, value)
        self._metrics.count_lookup("redis", hit)
        if not hit:
            if entry:
                self._metrics.count_redis_error("junk")
            value = compute()
            if len(value) <= MAX_ENTRY_BYTES:
                self._call("SET", name, _checksum(name, value) + value, "EX", _LIFETIME_SECONDS)
        return value

    def _call(self, *command: str | bytes | int) -> Any:
        """Redis's reply, or None if it fails, is down, or is busy with another thread."""
        if not self._in_use.acquire(blocking=False):
            return None
        try:
            if self._connection is not None:
                self._last_tried = time.monotonic()
                self._connection.send_command(*command)
                return self._connection.read_response()
        except redis.ResponseError:  # full, read-only, or a key of another type
            self._metrics.count_redis_error("refused")
        except (redis.RedisError, OSError, ValueError) as error:
            self._note_outage(error)
            self._connection.disconnect()
            self._connection = None
        finally:
            self._in_use.release()
        return None

    def _stay_connected(self) -> None:
        while not self._stopping.is_set():
            if time.monotonic() - self._last_tried >= RETRY_SECONDS:
                if self._connection is None:
                    self._connect()
                else:
                    self._call(*_PROBE)  # so that the metric is true while no request comes
            self._stopping.wait(RETRY_SECONDS / 10)

    def _connect(self) -> None:
        connection = self._new_connection()
        try:
            connection.send_command(*_PROBE)
            connection.read_response()
        except (redis.RedisError, OSError, ValueError) as error:
            connection.disconnect()
            self._note_outage(error)
        else:
            self._last_tried = time.monotonic()
            self._connection = connection
            self._note_state(True, "redis connected")

    def _new_connection(self) -> Any:
        return self._pool.connection_class(**self._pool.connection_kwargs)

    def _note_outage(self, error: Exception) -> None:
        self._last_tried = time.monotonic()
        self._metrics.count_redis_error("unreachable")
        self._note_state(False, "redis unreachable", level="warning", error=type(error).__name__)

    def _note_state(self, up: bool, event: str, **facts: str) -> None:
        if up != self._up:
            self._up = up
            self._metrics.set_redis_up(up)
            log(event, **facts)


def _checksum(name: str, value: bytes) -> bytes:
    """Covers the name too, so that a sound entry under the wrong key is junk."""
    return xxhash.xxh3_64_digest(value, seed=xxhash.xxh3_64_intdigest(name.encode()))
