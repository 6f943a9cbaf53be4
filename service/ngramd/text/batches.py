"""Taking text a bounded amount at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ngramd.pacing import checkpoint

BATCH_CHARACTERS = 100_000  # scoring this much takes a few milliseconds

_ITEM_CHARACTERS = 8  # even an empty item is some work

Item = TypeVar("Item")


def batches(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Only a batch of one item can be over the limit. Other jobs may run between batches.

    No items make one empty batch, so that a call's options are checked all the same.
    """
    batch: list[Item] = []
    size = 0
    for item in items:
        length = characters(item) + _ITEM_CHARACTERS
        size += length
        if size > BATCH_CHARACTERS and batch:
            yield batch
            checkpoint()
            batch, size = [], length
        batch.append(item)
    yield batch
