"""Stage 3: lines become records, which are dealt to shards by their first word.

A record is a row of int32: an n-gram's words, filled up to the order with NO_WORD; the word
before it, which gives continuation counts without leaving the shard; and, unless every record
of the run counts once, a 64-bit weight.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ngramd.jit import Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import select, u
from ngramd.training.encoding import Encoded, SavedLines
from ngramd.training.job import Job, Report
from ngramd.training.lexicon import renumber
from ngramd.training.scratch import Saved
from ngramd.training.sources import ENTRIES, LISTED_COUNTS, SENTENCES
from ngramd.training.spill import Spill, Spilled
from ngramd.training.vocabulary import Markers, Plan

NO_WORD = -1

_SLICE = 1 << 15


@dataclass(frozen=True)
class Layout:
    order: int
    weighted: bool
    listed_lengths: frozenset[int]

    @property
    def width(self) -> int:
        return self.order + (3 if self.weighted else 1)


@helper
def _finish(record: Ids, order: int, before: int, weight: int) -> None:
    record[order] = before
    if len(record) > order + 1:
        record[order + 1], record[order + 2] = weight, weight >> 32


@helper
def weight_of(record: Ids, order: int) -> int:
    if len(record) == order + 1:
        return 1
    return int(np.int64(record[order + 2]) << 32 | np.int64(record[order + 1]) & 0xFFFFFFFF)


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
        _finish(record, order, select(stream[at] == bos, NO_WORD, stream[at - 1]), 1)


@helper
def _put(record: Ids, words: Ids, order: int, before: int, weight: int) -> None:
    for n in range(order):
        record[n] = words[n] if n < len(words) else NO_WORD
    _finish(record, order, before, weight)


@helper
def _is_within_a_sentence(words: Ids, bos: int, eos: int) -> bool:
    inside = len(words) > 0
    for n in range(1, len(words)):
        inside &= words[n] != bos and words[n - 1] != eos
    return inside


@in_place_kernel
def _ngram_records(
    kind: int,
    ids: Ids,
    ends: Ids,
    weights: Integers,
    bos: int,
    eos: int,
    order: int,
    next_listed: Integers,
    records: Ids,
) -> int:
    """Write each n-gram's record, and those of its suffixes, which learn what preceded them.

    A suffix of m words in a count file is vouched for by the n-grams of next_listed[m] words.
    Its record holds their count, negated, for use if no file lists the suffix itself.
    """
    size = start = 0
    for line, end in enumerate(ends):
        words, weight, start = ids[start:end], weights[line], end
        length, suffixes = len(words), 0 if kind == ENTRIES else 1
        if kind == LISTED_COUNTS:
            suffixes = order
            too_long = length > order and length != next_listed[order - 1]
            if too_long or not _is_within_a_sentence(words, bos, eos):
                continue
            # Where only longer n-grams are listed, their ends stand in for the top order.
            if length > order and words[0] == bos:
                _put(records[size], words, order, NO_WORD, weight)
                size += 1
            words = words[max(length - order, 0) :]
        _put(records[size], words, order, NO_WORD, weight)
        size += 1
        for dropped in range(1, min(suffixes + 1, len(words))):
            vouches = kind == LISTED_COUNTS and next_listed[len(words) - dropped] == length
            _put(records[size], words[dropped:], order, words[dropped - 1], -weight * vouches)
            size += 1
    return size


def _records(block: SavedLines, word_ids: Ids, markers: Markers, layout: Layout) -> Iterator[Ids]:
    ids, ends, order = block.ids.load(), block.ends.load(), layout.order
    renumber(ids, word_ids)
    if block.kind == SENTENCES:
        stream = _mark_sentences(ids, ends, markers.bos, markers.eos, markers.unk, order)
        for first in range(0, len(stream) - order, _SLICE):
            records = np.empty((min(_SLICE, len(stream) - order - first), layout.width), np.int32)
            _windows(stream, first, markers.bos, markers.eos, order, records)
            yield records
        return
    lengths = layout.listed_lengths
    next_listed = np.array([min((n for n in lengths if n > m), default=0) for m in range(order)])
    records = np.empty((len(ends if block.kind == ENTRIES else ids), layout.width), np.int32)
    weights = block.weights.load()
    yield records[
        : _ngram_records(
            block.kind, ids, ends, weights, markers.bos, markers.eos, order, next_listed, records
        )
    ]


def deal_records(
    job: Job, source: Encoded, word_ids: Saved, plan: Plan, layout: Layout, report: Report
) -> Spilled:
    ids, shard_of_word = word_ids.load(), plan.shard_of_word.load()
    with Spill(
        job, layout.width, plan.shards, lambda rows: shard_of_word.take(rows[:, 0])
    ) as spill:
        for block in source.blocks:
            for records in _records(block, ids, plan.markers, layout):
                spill.add(records)
            report(block.ids.shape[0])
        return spill.finish()
