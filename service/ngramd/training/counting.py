"""Stage 4: a shard's sorted records become its piece of every level of the trie.

The n-grams that the current record begins with are open, one for each order. A record that
differs closes them, deepest first: each is given its counts, added to its parent, and written
out or pruned. As nothing else is remembered, a shard of any size can stream through.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Ids, Integers, helper, in_place_kernel
from ngramd.machine import prefetch, u
from ngramd.store.contents import ARPA, COUNTS, TEXT
from ngramd.store.trie import CONTINUATION, IMPLIED_CONTEXT, RAW, Statistics, stored_probability
from ngramd.training.classes import (
    CLASS_CELLS,
    Classes,
    as_statistics,
    intern_class,
    new_classes,
    with_room,
)
from ngramd.training.counts_of_counts import tally_classes
from ngramd.training.job import Job, Report
from ngramd.training.records import NO_WORD, Layout, weight_of
from ngramd.training.scratch import Saved, ScratchFile
from ngramd.training.sorting import ROW_MASK, sorted_chunks
from ngramd.training.spill import Runs
from ngramd.training.vocabulary import Plan

NODE = np.dtype([("word", "i4"), ("children", "i4"), ("payload", "i8")])
PIECE_CLASSES = 1 << 16  # this bounds memory, as in count files nearly every n-gram has its own

_OPEN = np.dtype(
    [
        ("word", "i8"),
        ("first_record", "i8"),
        ("children", "i8"),
        ("weight", "i8"),  # of the records that end here
        ("vouched", "i8"),  # the count that longer n-grams in count files imply
        ("threshold", "i8"),  # this order's, for pruning
        ("written", "i8"),  # this order's nodes in the output buffer
    ]
)
_STATE = np.dtype(
    [(name, "i8") for name in ("source", "order", "bos", "eos", "depth", "record", "cut_off")]
)
_TEXT, _COUNTS, _ARPA = range(3)
_SLICE = 1 << 14
_WRITE_NODES = 1 << 16
_AHEAD = 8


class _Counter(NamedTuple):
    state: NDArray[np.void]  # one record
    open: NDArray[np.void]  # by order; 0 is the root
    statistics: NDArray[np.void]  # by order and view
    cells: Integers  # the same memory, as classes are hashed
    last_record: Integers  # for each word, the latest record that it preceded
    nodes: NDArray[np.void]  # the output, by order


@dataclass(frozen=True)
class Piece:
    """Consecutive nodes of one level. Their payloads number classes, unless they are stored."""

    nodes: list[Saved]
    classes: Saved
    uses: Saved  # for each class, its number and how many nodes have it


@dataclass
class Counted:
    pieces: list[list[Piece]]  # by order
    root: Integers = field(init=False)
    counts_of_counts: list[Saved] = field(default_factory=list)
    cut_off: bool = False


@helper
def _settle_counts(counter: _Counter, n: int) -> None:
    """Give a closing n-gram its two counts. Its total is the sum of its children so far."""
    state, node = counter.state[0], counter.open[n]
    raw, continuation = counter.statistics[n, RAW], counter.statistics[n, CONTINUATION]
    if state.source == _TEXT:
        raw.count = node.weight + raw.total
        if node.word != state.eos:  # what comes from a list follows no particular word
            continuation.count += node.weight
    else:
        raw.count = node.weight or max(raw.total, node.vouched, continuation.count)
        if node.weight > raw.total and n < state.order and node.word != state.eos:
            raw.lost += node.weight - raw.total
            raw.total = node.weight
            state.cut_off = 1
    if counter.open[1].word == state.bos:  # nothing precedes it, so its n-grams keep their counts
        continuation.count = raw.count = raw.count if n > 1 else 0.0
    if n == state.order:
        continuation.count = 0.0


@helper
def _add_child(parent: Statistics, count: float, kept: bool) -> None:
    parent.total += count
    if not kept:
        parent.lost += count
        return
    parent.types += count > 0
    parent.n1 += count == 1
    parent.n2 += count == 2
    parent.n3 += count == 3
    parent.n4 += count == 4
    parent.n5 += count == 5


@helper
def _close(counter: _Counter, classes: Classes, n: int) -> None:
    node, statistics = counter.open[n], counter.statistics
    if counter.state[0].source == _ARPA:
        kept, payload = True, node.weight or IMPLIED_CONTEXT
    else:
        _settle_counts(counter, n)
        kept = (statistics[n, RAW].count > node.threshold) | (node.children > 0)
        for view in (RAW, CONTINUATION):
            _add_child(statistics[n - 1, view], statistics[n, view].count, kept)
        # Pruned n-grams are tagged apart, as discounts come from the counts before pruning.
        payload = intern_class(classes, counter.cells[n], n if kept else -n)
    written = counter.nodes[n, u(node.written)]
    written.word, written.children, written.payload = node.word, node.children, payload
    node.written += kept
    counter.open[n - 1].children += kept


@helper
def _open(counter: _Counter, n: int, word: int) -> None:
    node = counter.open[n]
    node.word, node.first_record = word, counter.state[0].record
    node.children = node.weight = node.vouched = 0
    for cell in range(CLASS_CELLS):
        counter.cells[n, cell] = 0


@helper
def _add_record(counter: _Counter, record: Ids) -> None:
    state = counter.state[0]
    node, weight, before = (
        counter.open[state.depth],
        weight_of(record, state.order),
        record[state.order],
    )
    if state.source == _ARPA:  # of repeated entries the likeliest wins, whatever their order
        if (stored_probability(weight), weight) > (stored_probability(node.weight), node.weight):
            node.weight = weight
        return
    node.weight += max(weight, 0)
    node.vouched -= min(weight, 0)
    if before != NO_WORD:
        latest, counter.last_record[u(before)] = counter.last_record[u(before)], state.record
        for n in range(1, state.depth + 1):
            counter.statistics[n, CONTINUATION].count += latest < counter.open[n].first_record


@in_place_kernel
def _count(counter: _Counter, classes: Classes, records: Ids, keys: Integers) -> None:
    """Take in records in the order of their keys. One without words closes every n-gram."""
    state, cells, width = counter.state[0], records.reshape(-1), records.shape[1]
    for index in range(len(keys)):
        far = (keys[min(index + 2 * _AHEAD, len(keys) - 1)] & ROW_MASK) * width
        near = keys[min(index + _AHEAD, len(keys) - 1)] & ROW_MASK
        prefetch(cells, far)
        prefetch(cells, far + width - 1)
        prefetch(counter.last_record, records[near, state.order])
        record = records[u(keys[index] & ROW_MASK)]
        state.record += 1
        shared = 0
        while shared < state.depth and record[u(shared)] == counter.open[u(shared + 1)].word:
            shared += 1
        for n in range(state.depth, shared, -1):
            _close(counter, classes, u(n))
        state.depth = shared
        while state.depth < state.order and record[u(state.depth)] != NO_WORD:
            state.depth += 1
            _open(counter, u(state.depth), record[u(state.depth - 1)])
        _add_record(counter, record)


def count_shard(
    job: Job, plan: Plan, layout: Layout, shard: Sequence[Runs], report: Report
) -> Counted:
    counter = _new_counter(job, plan)
    counted = Counted([[] for _ in range(job.order + 1)])
    no_words = np.full((1, layout.width), NO_WORD, np.int32), np.zeros(1, np.int64)
    with ScratchFile(job.scratch) as file:
        for records, keys in sorted_chunks(job, layout, shard, report):
            while len(keys):
                keys = _count_piece(counter, records, keys, file, counted, report)
            del records, keys
        _count_piece(counter, *no_words, file, counted, lambda _: None)
    counted.root, counted.cut_off = counter.cells[0], bool(counter.state["cut_off"][0])
    return counted


def _new_counter(job: Job, plan: Plan) -> _Counter:
    source = (TEXT, COUNTS, ARPA).index(job.source)
    state = np.array([(source, job.order, plan.markers.bos, plan.markers.eos, 0, 0, 0)], _STATE)
    nodes = np.zeros(job.order + 1, _OPEN)
    nodes["threshold"][1:] = [job.threshold(n) for n in range(1, job.order + 1)]
    cells = np.zeros((job.order + 1, CLASS_CELLS), np.int64)
    output = np.empty((job.order + 1, _WRITE_NODES + _SLICE + 1), NODE)
    return _Counter(
        state, nodes, as_statistics(cells), cells, np.zeros(plan.size, np.int64), output
    )


def _count_piece(
    counter: _Counter,
    records: Ids,
    keys: Integers,
    file: ScratchFile,
    counted: Counted,
    report: Report,
) -> Integers:
    """Count until the keys end or the table of classes is full. Returns the keys that are left."""
    order, written = len(counter.open) - 1, counter.open["written"]
    classes = new_classes(0)
    saved: list[list[Saved]] = [[] for _ in range(order + 1)]
    is_last = False
    while not is_last:
        some, keys = keys[:_SLICE], keys[_SLICE:]
        classes = with_room(classes, len(some) * order)
        _count(counter, classes, records, some)
        is_last = not len(keys) or classes.size[0] >= PIECE_CLASSES
        for n in np.flatnonzero(written >= (1 if is_last else _WRITE_NODES)).tolist():
            saved[n].append(file.save(counter.nodes[n, : written[n]]))
            written[n] = 0
        report(len(some))
    size = classes.size[0]
    cells, tags, uses = classes.cells[:size], classes.tags[:size], classes.uses[:size]
    for n in range(1, order + 1):
        own = np.flatnonzero(tags == n)
        rows = np.column_stack([own, uses[own]])
        counted.pieces[n].append(Piece(saved[n], file.save(cells[own]), file.save(rows)))
    counted.counts_of_counts.append(file.save(tally_classes(cells, abs(tags), uses)))
    return keys
