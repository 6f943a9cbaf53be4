"""Records, the rows of int32 that are sharded, sorted and counted, and the blocks that make them.

A record starts with an n-gram's words, filled up to the order with NO_WORD. To be counted, it then
has the word before the n-gram, which gives continuation counts without leaving the shard, and how
often the two occurred together. That count is left out of a run in which it is always 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ngramd.jit import Floats, Ids, helper
from ngramd.training.symbols import SymbolTable

NO_WORD = -1

# The columns of what is tallied for each spelling.
FREQUENCY = 0  # its unigram count
INSIDE = 1  # how often it stood inside a sentence, where its capitals are its own
RECORDS = 2  # roughly how many records will start with it
TALLIES = 3


@dataclass(frozen=True)
class Markers:
    bos: int
    eos: int
    unk: int


@dataclass(frozen=True, kw_only=True)
class Layout:
    order: int
    width: int
    listed_lengths: frozenset[int] = frozenset()  # of the n-grams in count files


@dataclass(frozen=True, kw_only=True)
class Block(ABC):
    """A few megabytes of one source's input. Its fields are arrays, so that it can be saved."""

    cells_after_words: ClassVar[int]  # in each of its records

    ids: Ids

    @abstractmethod
    def tally(self, tallies: Floats, symbols: SymbolTable) -> None:
        """Add to the row of each spelling, while `ids` are still those of `symbols`."""

    @abstractmethod
    def records(self, layout: Layout, markers: Markers) -> Iterator[Ids]:
        """Its records, once `ids` are the model's."""

    def listed_lengths(self) -> set[int]:
        return set()

    def given_counts(self) -> float:
        """The sum of the counts that were given with its n-grams."""
        return 0.0


@helper
def last_int64(record: Ids) -> int:
    low, high = np.int64(record[len(record) - 2]), np.int64(record[len(record) - 1])
    return int(high << 32 | low & 0xFFFFFFFF)


@helper
def put_occurrences(record: Ids, order: int, before: int, count: int) -> None:
    record[order] = before
    if len(record) > order + 1:
        record[order + 1], record[order + 2] = count, count >> 32


@helper
def count_of(record: Ids, order: int) -> int:
    return last_int64(record) if len(record) > order + 1 else 1
