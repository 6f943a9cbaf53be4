"""The bound on the memory that a worker's requests and answers hold together."""

import math
import threading
import time


class ByteBudget:
    """A request may take half of what the others leave, so that room remains for smaller ones.

    One that needs more than half of the budget can run while the worker is nearly idle. What it
    may need at most is set by the limits on a request.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._used = 0
        self.refused_at = -math.inf
        self._lock = threading.Lock()

    def resize(self, held: int, wanted: int) -> bool:
        """Change one request's share from `held` bytes to `wanted`, if there is room.

        Otherwise it loses its share at once, or rivals that grow together would all be refused.
        """
        with self._lock:
            others = self._used - self._counted(held)
            fits = wanted <= max(held, (self._size - others) // 2) or others <= self._size // 8
            self._used = others + (self._counted(wanted) if fits else 0)
            if not fits:
                self.refused_at = time.monotonic()
            return fits

    def _counted(self, share: int) -> int:
        return min(share, self._size * 3 // 4)
