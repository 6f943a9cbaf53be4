"""Merging the vocabularies of several models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import u
from ngramd.pacing import checkpoint
from ngramd.store.vocabulary import Vocabulary
from ngramd.store.word_table import WordTable, empty_slots, index_words
from ngramd.text.cutting import PADDING

Arrays = Mapping[str, NDArray[Any]]

_WORDS_AT_ONCE = 50_000


def merge_vocabularies(parts: Sequence[Vocabulary]) -> tuple[Vocabulary, list[Ids]]:
    """The union, and its id for each word of each part. Earlier parts decide the spellings."""
    # Even the first part is copied, so that the union keeps no model's file open.
    merged: Arrays = parts[0].arrays
    to_union = [np.arange(len(parts[0]), dtype=np.int32)]
    for part in parts[1:] or parts:
        merged, earlier_ids, own_ids = _merge_two(merged, part.arrays)
        to_union = [*(earlier_ids[ids] for ids in to_union), own_ids]
    size = len(merged["word_kinds"])
    table = WordTable(empty_slots(size), merged["word_text"], merged["word_offsets"])
    for start in range(0, size, _WORDS_AT_ONCE):
        checkpoint()
        index_words(table, np.arange(start, min(start + _WORDS_AT_ONCE, size)))
    arrays = {**merged, "word_slots": table.slots}
    for array in arrays.values():
        array.flags.writeable = False  # as a mapped file's are, so that kernels compile once
    return Vocabulary(arrays), to_union[: len(parts)]


def _merge_two(first: Arrays, second: Arrays) -> tuple[Arrays, Ids, Ids]:
    """The arrays of the union but its hash table, and its ids for the words of each."""
    texts = [_read_only(a[name]) for a in (first, second) for name in ("word_text", "word_offsets")]
    first_ids, second_ids = _interleave(*texts)
    kinds = np.empty(max(first_ids[-1], second_ids[-1]) + 1, np.uint8)
    kinds[second_ids], kinds[first_ids] = second["word_kinds"], first["word_kinds"]
    merged: dict[str, NDArray[Any]] = {"word_kinds": kinds}
    for kind, padding in ("word", len(PADDING)), ("spelling", 0):
        checkpoint()
        sources = [
            (arrays[f"{kind}_text"], arrays[f"{kind}_offsets"].astype(np.int64), ids)
            for arrays, ids in ((second, second_ids), (first, first_ids))
        ]
        offsets = np.zeros(len(kinds) + 1, np.int64)
        for _, own_offsets, ids in sources:
            offsets[1:][ids] = np.diff(own_offsets)
        offsets = offsets.cumsum()
        text = np.zeros(offsets[-1] + padding, np.uint8)
        for own_text, own_offsets, ids in sources:
            _copy_entries(_read_only(own_text), own_offsets, ids, text, offsets)
        merged[f"{kind}_text"] = text
        merged[f"{kind}_offsets"] = offsets.astype(first[f"{kind}_offsets"].dtype, copy=False)
    return merged, first_ids, second_ids


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


@helper
def _compare(
    text: Bytes, start: int, end: int, other: Bytes, other_start: int, other_end: int
) -> int:
    """Negative if the first word sorts before the other, and 0 if they are the same."""
    for step in range(min(end - start, other_end - other_start)):
        byte, other_byte = text[u(start + step)], other[u(other_start + step)]
        if byte != other_byte:
            return -1 if byte < other_byte else 1
    return (end - start) - (other_end - other_start)


@kernel
def _interleave(
    text: Bytes, offsets: Integers, other_text: Bytes, other_offsets: Integers
) -> tuple[Ids, Ids]:
    """The place in the sorted union of each word of two sorted lists."""
    ids, other_ids = (
        np.empty(len(offsets) - 1, np.int32),
        np.empty(len(other_offsets) - 1, np.int32),
    )
    word = other = place = 0
    while word < len(ids) or other < len(other_ids):
        order = (word == len(ids)) - (other == len(other_ids))
        if order == 0:
            start, end = other_offsets[other], other_offsets[other + 1] - 1
            order = _compare(text, offsets[word], offsets[word + 1] - 1, other_text, start, end)
        if order <= 0:
            ids[word], word = place, word + 1
        if order >= 0:
            other_ids[other], other = place, other + 1
        place += 1
    return ids, other_ids


@in_place_kernel
def _copy_entries(
    text: Bytes, offsets: Integers, ids: Ids, merged: Bytes, merged_offsets: Integers
) -> None:
    """Copy as much of each entry as fits its place. A later copy overwrites those that do not."""
    for entry, place in enumerate(ids):
        start, to = offsets[entry], merged_offsets[place]
        for step in range(min(offsets[entry + 1] - start, merged_offsets[place + 1] - to)):
            merged[u(to + step)] = text[u(start + step)]
