"""The hash tables of KenLM's probing layouts, which hold a 64-bit key in place of each n-gram.

The key of a word is its id. Modulo 2^64, putting word w before an n-gram g gives

    key(w g) = (key(g) * SUFFIX_FACTOR) XOR ((w + 1) * WORD_FACTOR)
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import load_int64, prefetch, u

Keys = NDArray[np.uint64]

SUFFIX_FACTOR = np.uint64(8978948897894561157)
WORD_FACTOR = np.uint64(17894857484156487943)
NO_SLOT = -1

_AHEAD = 16
_FILTER_BITS_PER_KEY = 24  # at least, which lets under 1 in 100 other keys pass


def word_terms(words: Ids) -> Keys:
    return (words + 1).astype(np.uint64) * WORD_FACTOR


def suffix_terms(keys: Keys) -> Keys:
    return keys * SUFFIX_FACTOR


def find_slots(table: NDArray[np.void], keys: Keys) -> Integers:
    """The slot of each key, or NO_SLOT. The table must have an empty slot, whose key is 0."""
    return _find_slots(table.view(np.uint8), table.itemsize, keys)


@kernel
def _find_slots(table: Bytes, slot_bytes: int, keys: Keys) -> Integers:
    size, slots = len(table) // slot_bytes, np.empty(len(keys), np.int64)
    for index, key in enumerate(keys):
        slots[index] = key % u(size)
    for index, key in enumerate(keys):
        ahead = slots[min(index + _AHEAD, len(keys) - 1)] * slot_bytes
        prefetch(table, ahead)
        prefetch(table, ahead + 64)
        slot, slots[index] = slots[index], NO_SLOT
        while load_int64(table, slot * slot_bytes):
            if u(load_int64(table, slot * slot_bytes)) == key:
                slots[index] = slot
                break
            slot = slot + 1 if slot + 1 < size else 0
    return slots


class KeyFilter(NamedTuple):
    """A Bloom filter of a table's keys. A key's top bits choose one cell, for both of its bits."""

    cells: Keys
    shift: np.uint64


def filter_cells(keys: int) -> int:
    return 2 << (keys * _FILTER_BITS_PER_KEY // 128).bit_length()


def new_filter(keys: Keys, count: int) -> KeyFilter:
    size = filter_cells(count)
    key_filter = KeyFilter(np.zeros(size, np.uint64), np.uint64(65 - size.bit_length()))
    _add_keys(key_filter, keys)
    return key_filter


@helper
def _bits_of(key: np.uint64) -> tuple[np.uint64, np.uint64]:
    return key & u(63), key >> u(6) & u(63)


@helper
def may_hold(key_filter: KeyFilter, key: np.uint64) -> np.uint64:
    """1 for every key that was added, and 0 for nearly all others."""
    cell, (first, second) = key_filter.cells[key >> key_filter.shift], _bits_of(key)
    return cell >> first & cell >> second & u(1)  # type: ignore[no-any-return]


@in_place_kernel
def _add_keys(key_filter: KeyFilter, keys: Keys) -> None:
    for key in keys:
        first, second = _bits_of(key)
        key_filter.cells[key >> key_filter.shift] |= u(1) << first | u(1) << second
