"""Working on a stream's blocks in several threads, with only a few in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Block = TypeVar("Block")
Result = TypeVar("Result")

STREAM_THREADS = 4  # One thread that reads or writes a text file cannot keep more busy.


def map_in_order(
    work: Callable[[Block], Result], blocks: Iterable[Block], threads: int
) -> Iterator[Result]:
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for block in blocks:
            pending.append(pool.submit(work, block))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
