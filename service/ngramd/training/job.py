"""What every task of one training run knows, and how much memory each may use."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ngramd.errors import InvalidInput, OutOfRoom
from ngramd.resources import available_cores, available_memory
from ngramd.text.tokenizer import Tokenizer

Report = Callable[[int], None]  # tells of work done, and raises once the run is cancelled

MEGABYTE = 1 << 20
LEAST_MEMORY = 400 * MEGABYTE

_INTERPRETER_BYTES = 250 * MEGABYTE  # Python, Numba and the compiled kernels
_THREAD_BYTES = 100 * MEGABYTE
_BATCH_BYTES = 40 * MEGABYTE
_BYTES_PER_SPELLING = 280
_SORT_BYTES_PER_ROW = 16
_MOST_ROWS = 1 << 23  # more would only miss the processor's cache more often
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:i?B)?", re.IGNORECASE)


@dataclass(frozen=True)
class Budget:
    memory: int
    threads: int

    @classmethod
    def within(cls, memory: int | str | None) -> "Budget":
        """`memory` is bytes or a size such as "512M"; by default half of what there is."""
        if memory is None:
            memory = max(available_memory() // 2, LEAST_MEMORY)
        elif isinstance(memory, str):
            memory = parse_size(memory)
        if memory < LEAST_MEMORY:
            raise InvalidInput(
                f"memory must be at least {LEAST_MEMORY // MEGABYTE}M, "
                "most of which Python and the compiled kernels take.",
                "memory",
            )
        return cls(memory, min(available_cores(), (memory - _INTERPRETER_BYTES) // _THREAD_BYTES))

    def rows(self, row_bytes: int) -> int:
        """How many records one thread may sort at a time."""
        share = (self.memory - _INTERPRETER_BYTES) // (2 * self.threads)
        return min(share // (row_bytes + _SORT_BYTES_PER_ROW), _MOST_ROWS)

    @property
    def resident_limit(self) -> int:
        """The resident memory at which to let go of a mapped file's pages."""
        return self.memory * 3 // 4

    def check_vocabulary(self, spellings: int) -> None:
        needed = _INTERPRETER_BYTES + spellings * _BYTES_PER_SPELLING
        if needed > self.memory:
            raise OutOfRoom(
                f"The text has over {spellings:,} different words, and they must all fit in "
                f"memory: raise --memory above {2 * needed // MEGABYTE}M."
            )

    def check_room(self, held: int, words: int, job: str) -> None:
        """For a job that must hold some bytes at once, besides a vocabulary and its threads."""
        needed = _INTERPRETER_BYTES + held + words * _BYTES_PER_SPELLING
        if needed + self.threads * _BATCH_BYTES > self.memory:
            enough = needed + available_cores() * _BATCH_BYTES
            raise OutOfRoom(f"{job} needs more memory: give --memory {-(-enough // MEGABYTE)}M.")


@dataclass(frozen=True)
class Job:
    source: str  # TEXT, COUNTS or ARPA
    tokenizer: Tokenizer
    order: int
    budget: Budget
    prune: tuple[int, ...] = ()  # by order from unigrams up; the last holds for higher orders
    scratch: str = ""  # the run's temporary folder, once it has one

    def threshold(self, n: int) -> int:
        """The largest count at which an n-gram is pruned."""
        return self.prune[min(n, len(self.prune)) - 1] if self.prune else 0


def parse_size(size: str) -> int:
    match = _SIZE.fullmatch(size.strip())
    if not match:
        raise InvalidInput(f"Cannot read the size {size!r}: write it as 512M or 4G.", "memory")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2].upper() or " "))
