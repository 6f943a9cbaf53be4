"""Checking a request's texts, and taking them a bounded amount at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from ngramd.errors import InvalidInput
from ngramd.text.tokenizer import join_sentences

_BATCH_CHARACTERS = 200_000

Item = TypeVar("Item")


def check_texts(texts: Sequence[str], field: str) -> None:
    is_list = isinstance(texts, Collection) and not isinstance(texts, str)
    if not is_list or not all(isinstance(text, str) for text in texts):
        raise InvalidInput(f"{field} must be a list of strings.", field)
    join_sentences(texts, field)  # refuses lone surrogates


def batches(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += characters(item) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
