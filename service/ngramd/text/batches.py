"""Taking text a bounded amount at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_BATCH_CHARACTERS = 200_000

Item = TypeVar("Item")


def batches(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """No items make one empty batch, so that a call's options are checked all the same."""
    batch: list[Item] = []
    size = 0
    for item in items:
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += characters(item) + 1
    yield batch
