"""The records of n-grams that come with counts: from count files, a base model or extra words.

Besides its own record, an n-gram gives one to its suffixes, which so learn what preceded them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, in_place_kernel
from ngramd.training.records import (
    FREQUENCY,
    INSIDE,
    NO_WORD,
    RECORDS,
    Block,
    Layout,
    Markers,
    put_occurrences,
)
from ngramd.training.symbols import SymbolTable


@dataclass(frozen=True, kw_only=True)
class _CountedNgrams(Block):
    cells_after_words = 3

    ends: Ids  # where each n-gram ends in `ids`
    counts: Integers

    @property
    def lengths(self) -> Ids:
        return np.diff(self.ends, prepend=np.int32(0))

    def given_counts(self) -> float:
        return float(self.counts.sum(dtype=np.float64))


class Windows(_CountedNgrams):
    """N-grams as a text has them: each also counts for the shorter ones that it begins with."""

    def tally(self, tallies: Floats, symbols: SymbolTable) -> None:
        starts = self.ends - self.lengths
        np.add.at(tallies[:, FREQUENCY], self.ids[starts], self.counts.astype(np.float64))
        for places in starts, starts[self.lengths > 1] + 1:
            np.add.at(tallies[:, RECORDS], self.ids[places], 1.0)

    def records(self, layout: Layout, markers: Markers) -> Iterator[Ids]:
        records = np.empty((2 * len(self.ends), layout.width), np.int32)
        yield records[: _window_records(self.ids, self.ends, self.counts, layout.order, records)]


class ListedCounts(_CountedNgrams):
    """N-grams as count files list them: each count is that n-gram's alone."""

    def tally(self, tallies: Floats, symbols: SymbolTable) -> None:
        counts, lengths = self.counts.repeat(self.lengths), self.lengths.repeat(self.lengths)
        np.add.at(tallies[:, FREQUENCY], self.ids, np.where(lengths == 1, counts, 0.0))
        np.add.at(tallies[:, INSIDE], self.ids, counts / lengths)
        np.add.at(tallies[:, RECORDS], self.ids, 1.0)

    def listed_lengths(self) -> set[int]:
        return set(np.unique(self.lengths).tolist()) - {0}

    def records(self, layout: Layout, markers: Markers) -> Iterator[Ids]:
        lengths = layout.listed_lengths
        above = [min((n for n in lengths if n > m), default=0) for m in range(layout.order)]
        records = np.empty((len(self.ids), layout.width), np.int32)
        size = _listed_records(
            self.ids, self.ends, self.counts, markers.bos, markers.eos, np.array(above), records
        )
        yield records[:size]


@dataclass(frozen=True, kw_only=True)
class Spellings(Block):
    """How often a base model saw each spelling inside a sentence. They add no n-gram."""

    cells_after_words = 0

    counts: Integers

    def tally(self, tallies: Floats, symbols: SymbolTable) -> None:
        np.add.at(tallies[:, INSIDE], self.ids, self.counts)

    def records(self, layout: Layout, markers: Markers) -> Iterator[Ids]:
        return iter(())


@helper
def _put(record: Ids, words: Ids, order: int, before: int, count: int) -> None:
    for n in range(order):
        record[n] = words[n] if n < len(words) else NO_WORD
    put_occurrences(record, order, before, count)


@in_place_kernel
def _window_records(ids: Ids, ends: Ids, counts: Integers, order: int, records: Ids) -> int:
    size = start = 0
    for line, end in enumerate(ends):
        _put(records[size], ids[start:end], order, NO_WORD, counts[line])
        size += 1
        if end - start > 1:  # The suffix is counted by the window that it begins.
            _put(records[size], ids[start + 1 : end], order, ids[start], 0)
            size += 1
        start = end
    return size


@helper
def _is_within_a_sentence(words: Ids, bos: int, eos: int) -> bool:
    inside = len(words) > 0
    for n in range(1, len(words)):
        inside &= words[n] != bos and words[n - 1] != eos
    return inside


@in_place_kernel
def _listed_records(
    ids: Ids, ends: Ids, counts: Integers, bos: int, eos: int, listed_above: Integers, records: Ids
) -> int:
    """A suffix of m words takes its count from the n-grams of listed_above[m] words alone.

    Longer n-grams would count the same occurrences again.
    """
    order = len(listed_above)
    size = start = 0
    for line, end in enumerate(ends):
        words, count, start = ids[start:end], counts[line], end
        length = len(words)
        too_long = length > order and length != listed_above[order - 1]
        if too_long or not _is_within_a_sentence(words, bos, eos):
            continue
        # Where only longer n-grams are listed, their ends stand in for the top order.
        if length > order and words[0] == bos:
            _put(records[size], words, order, NO_WORD, count)
            size += 1
        words = words[max(length - order, 0) :]
        _put(records[size], words, order, NO_WORD, count)
        size += 1
        for dropped in range(1, len(words)):
            implied = count if listed_above[len(words) - dropped] == length else 0
            _put(records[size], words[dropped:], order, words[dropped - 1], implied)
            size += 1
    return size
