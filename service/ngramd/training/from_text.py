"""The records of sentences: one for each position, with the words from there on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ngramd.jit import Floats, Ids, in_place_kernel, kernel
from ngramd.machine import select, u
from ngramd.text.tokenizer import BOS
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

_SLICE = 1 << 15


@dataclass(frozen=True, kw_only=True)
class Sentences(Block):
    cells_after_words = 1

    ends: Ids  # where each sentence ends in `ids`

    def tally(self, tallies: Floats, symbols: SymbolTable) -> None:
        _tally(self.ids, self.ends, int(symbols.intern_words([BOS.encode()])[0]), tallies)

    def records(self, layout: Layout, markers: Markers) -> Iterator[Ids]:
        order = layout.order
        stream = _mark_sentences(self.ids, self.ends, markers.bos, markers.eos, markers.unk, order)
        for first in range(0, len(stream) - order, _SLICE):
            records = np.empty((min(_SLICE, len(stream) - order - first), layout.width), np.int32)
            _windows(stream, first, markers.bos, markers.eos, order, records)
            yield records


@in_place_kernel
def _tally(ids: Ids, ends: Ids, bos: int, tallies: Floats) -> None:
    start = 0
    for end in ends:
        for token in range(start, end):
            tally = tallies[ids[token]]
            tally[FREQUENCY] += 1
            tally[INSIDE] += token > start + (ids[start] == bos)
            tally[RECORDS] += 1
        start = end


@kernel
def _mark_sentences(ids: Ids, ends: Ids, bos: int, eos: int, unk: int, order: int) -> Ids:
    """One stream with markers around each sentence, and `order` cells of padding at its end."""
    stream = np.full(len(ids) + 2 * len(ends) + order, NO_WORD, np.int32)
    size = start = 0
    for end in ends:
        if start < end:
            stream[size] = bos
            size += 1
            for word in ids[start + (ids[start] == bos) : end - (ids[end - 1] == eos)]:
                stream[size] = unk if word in (bos, eos) else word
                size += 1
            stream[size] = eos
            size += 1
        start = end
    return stream[: size + order]


@in_place_kernel
def _windows(stream: Ids, first: int, bos: int, eos: int, order: int, records: Ids) -> None:
    """A record for each position from `first` on: up to `order` words, within their sentence."""
    for row in range(len(records)):
        at, record, ended = first + row, records[row], False
        for n in range(order):
            word = stream[u(at + n)]
            record[u(n)] = select(ended, NO_WORD, word)
            ended |= word == eos
        put_occurrences(record, order, select(stream[at] == bos, NO_WORD, stream[at - 1]), 1)
