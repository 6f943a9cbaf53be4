"""Finding the n-grams of one order from those of the order below.

KenLM holds the context and the suffix of every n-gram. So `a m b`, where m is any middle, can only
be there if `a m` and `m b` are, and its key is one XOR of a term from each. Every such pair is
tried in a filter of the table's keys.

A common middle has billions of pairs. Sorting both sides by their top bits, which choose a region
of the filter, lets those be tried a region at a time, within the processor's cache.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.formats.kenlm.tables import KeyFilter, Keys, may_hold, suffix_terms, word_terms
from ngramd.jit import Ids, Integers, in_place_kernel, kernel
from ngramd.machine import u

Entries = NDArray[np.void]

_BATCH_PAIRS = 1 << 23
_ENTRY_COST = 32  # in pairs, so that a batch in which most pairs match is small
_MANY_PAIRS = 1 << 20  # for one middle, from which it is worth sorting
_REGION_BYTES = 1 << 17
_SHORTEST_SIDE, _LONGEST_SIDE = 24, 2048  # of an average tile
_MIDDLES_AT_ONCE = 1 << 18


def entry_type(n: int) -> np.dtype[np.void]:
    """A recovered n-gram. Its context and suffix are numbers of entries of the order below."""
    links = [("context", "i4"), ("suffix", "i4")]
    flags = [("is_context", "?"), ("is_suffix", "?")]  # of some longer n-gram
    return np.dtype([("key", "u8"), *links, ("words", "i4", (n,)), *flags])


class Side(NamedTuple):
    """Some of the entries that end in a middle, or that begin with one."""

    numbers: Ids
    entries: Entries
    terms: Keys


class Batch(NamedTuple):
    left: Side
    right: Side
    tiles: Integers  # a row for each: where it starts and ends on the left, then on the right

    @property
    def pairs(self) -> int:
        return int(_pairs_in(self.tiles).sum())


class Join:
    """The pairs of one order's entries, in batches of similar work."""

    def __init__(self, entries: Entries, key_filter: KeyFilter) -> None:
        self._entries, self._filter = entries, key_filter
        middles = 1 + max(int(entries[link].max(initial=0)) for link in ("context", "suffix"))
        self._lefts, self._left_starts = _group(entries["suffix"], entries["is_context"], middles)
        self._rights, self._right_starts = _group(entries["context"], entries["is_suffix"], middles)
        self.pairs = sum(int(_pairs_in(tiles).sum()) for tiles in self._middles())

    def batches(self) -> Iterator[Batch]:
        for middles in self._middles():
            for tiles in _in_batches(middles, alone=_pairs_in(middles) >= _MANY_PAIRS):
                (left_start, _, right_start, _), (_, left_end, _, right_end) = tiles[0], tiles[-1]
                lefts = self._lefts[left_start:left_end]
                rights = self._rights[right_start:right_end]
                before, after = self._entries.take(lefts), self._entries.take(rights)
                left = Side(lefts, before, word_terms(before["words"][:, 0]))
                right = Side(rights, after, suffix_terms(after["key"]))
                if len(tiles) == 1:
                    yield from self._by_region(left, right)
                else:
                    yield Batch(left, right, tiles - np.repeat([left_start, right_start], 2))

    def likely_pairs(self, batch: Batch) -> tuple[Integers, Integers]:
        """The places, on each side, of the pairs that pass the filter."""
        passed = np.empty(batch.pairs + 1, np.int64)  # Only the pages that are written cost memory.
        count = _sift(self._filter, batch.left.terms, batch.right.terms, batch.tiles, passed)
        return passed[:count] >> 32, passed[:count] & 0xFFFFFFFF

    def _middles(self) -> Iterator[Integers]:
        """A tile for each middle."""
        for first in range(0, len(self._left_starts) - 1, _MIDDLES_AT_ONCE):
            some = slice(first, first + _MIDDLES_AT_ONCE + 1)
            left, right = self._left_starts[some], self._right_starts[some]
            yield np.stack([left[:-1], left[1:], right[:-1], right[1:]], axis=1, dtype=np.int64)

    def _by_region(self, left: Side, right: Side) -> Iterator[Batch]:
        """Terms with the top bits i and j give a key in region i XOR j."""
        side = int((len(left.terms) * len(right.terms)) ** 0.5)
        wanted = min(self._filter.cells.nbytes // _REGION_BYTES, side // _SHORTEST_SIDE)
        bits = max(wanted, side // _LONGEST_SIDE, 2).bit_length() - 1
        (left, left_starts), (right, right_starts) = _sort(left, bits), _sort(right, bits)
        regions, i = np.divmod(np.arange(1 << 2 * bits), 1 << bits)
        j = regions ^ i
        columns = left_starts[i], left_starts[i + 1], right_starts[j], right_starts[j + 1]
        for tiles in _in_batches(np.column_stack(columns), entry_cost=0):
            yield Batch(left, right, tiles)


def _pairs_in(tiles: Integers) -> Integers:
    return (tiles[:, 1] - tiles[:, 0]) * (tiles[:, 3] - tiles[:, 2])


def _in_batches(
    tiles: Integers, alone: NDArray[np.bool_] | bool = False, entry_cost: int = _ENTRY_COST
) -> Iterator[Integers]:
    entries = tiles[:, 1] - tiles[:, 0] + tiles[:, 3] - tiles[:, 2]
    batch = np.cumsum(_pairs_in(tiles) + entry_cost * entries) // _BATCH_PAIRS
    starts = np.flatnonzero((np.diff(batch, prepend=-1) > 0) | alone | np.roll(alone, 1))
    return (tiles[start:end] for start, end in itertools.pairwise([*starts, len(tiles)]))


def _sort(side: Side, bits: int) -> tuple[Side, Integers]:
    """The side by the top bits of its terms, and where each value of those starts."""
    top = (side.terms >> u(64 - bits)).astype(np.uint16)
    order = np.argsort(top, kind="stable")
    starts = top[order].searchsorted(np.arange((1 << bits) + 1))
    return Side(side.numbers.take(order), side.entries.take(order), side.terms.take(order)), starts


@kernel
def _group(middle_of: Ids, wanted: NDArray[np.bool_], middles: int) -> tuple[Ids, Ids]:
    """The wanted entries by their middle, and where each middle's start."""
    starts = np.zeros(middles + 2, np.int32)
    for entry in range(len(wanted)):
        starts[middle_of[entry] + 2] += wanted[entry]
    for middle in range(middles):
        starts[middle + 2] += starts[middle + 1]
    grouped = np.empty(starts[-1], np.int32)
    for entry in range(len(wanted)):
        if wanted[entry]:
            grouped[starts[middle_of[entry] + 1]] = entry
            starts[middle_of[entry] + 1] += 1
    return grouped, starts[:-1]


@in_place_kernel
def _sift(
    key_filter: KeyFilter, lefts: Keys, rights: Keys, tiles: Integers, passed: Integers
) -> int:
    count = 0
    for tile in range(len(tiles)):
        first, end = u(tiles[tile, 2]), u(tiles[tile, 3])
        for left in range(tiles[tile, 0], tiles[tile, 1]):
            term = lefts[u(left)]
            for right in range(first, end):
                if may_hold(key_filter, term ^ rights[right]):
                    passed[u(count)] = left << 32 | np.int64(right)
                    count += 1
    return count
