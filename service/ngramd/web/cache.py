"""The cache of conditional distributions: this process's memory first, then Redis."""

import threading
from collections import OrderedDict
from collections.abc import Callable

from ngramd.web.metrics import Metrics
from ngramd.web.redis_layer import MAX_ENTRY_BYTES, RedisLayer

_ENTRY_OVERHEAD = 200  # bytes that Python spends on an entry besides its key and value


class MemoryLayer:
    """Drops the least recently used entries to stay within a number of bytes."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[str, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            value = self._entries.get(key)
            if value is not None:
                self._entries.move_to_end(key)
            return value

    def put(self, key: str, value: bytes) -> None:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value
                self._room -= _size(key, value)
            while self._room < 0:
                self._room += _size(*self._entries.popitem(last=False))


def _size(key: str, value: bytes) -> int:
    return len(key) + len(value) + _ENTRY_OVERHEAD


class Cache:
    def __init__(self, capacity: int, redis_url: str | None, metrics: Metrics) -> None:
        self._metrics = metrics
        self._memory = MemoryLayer(capacity)
        self._redis = RedisLayer(redis_url, metrics) if redis_url else None

    def start(self) -> None:
        if self._redis:
            self._redis.start()

    def stop(self) -> None:
        if self._redis:
            self._redis.stop()

    def fetch(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """The value of `key`, which must name all that `compute` depends on."""
        value = self._memory.get(key)
        self._metrics.count_lookup("memory", hit=value is not None)
        if value is None:
            value = self._redis.fetch(key, compute) if self._redis else compute()
            if len(value) <= MAX_ENTRY_BYTES:
                self._memory.put(key, value)
        return value
