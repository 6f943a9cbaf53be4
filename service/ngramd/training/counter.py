"""Counting sorted records in one pass.

The n-grams that the current record begins with are open, one for each order. A record that
differs closes them, deepest first: each is given its counts, added to its parent, and written
out or pruned. As nothing else is remembered, a shard of any size can stream through.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Ids, Integers, helper, in_place_kernel
from ngramd.machine import prefetch, u
from ngramd.store.trie import CONTINUATION, RAW, Statistics
from ngramd.training.classes import CLASS_CELLS, Classes, as_statistics, intern_class
from ngramd.training.records import NO_WORD, Markers, count_of
from ngramd.training.sorting import ROW_MASK

NODE = np.dtype([("word", "i4"), ("children", "i4"), ("payload", "i8")])

_OPEN = np.dtype(
    [
        ("word", "i8"),
        ("first_record", "i8"),
        ("children", "i8"),
        ("count", "i8"),  # of the records that end here
        ("implied_count", "i8"),  # in count files, of the longer n-grams that end in this one
        ("threshold", "i8"),  # this order's, for pruning
        ("written", "i8"),  # this order's nodes in the output buffer
    ]
)
_STATE = np.dtype(
    [(name, "i8") for name in ("from_lists", "order", "bos", "eos", "depth", "record", "cut_off")]
)
_AHEAD = 8


class Counter(NamedTuple):
    state: NDArray[np.void]  # one record
    open: NDArray[np.void]  # by order; 0 is the root
    statistics: NDArray[np.void]  # by order and view
    cells: Integers  # the same memory, as classes are hashed
    last_record: Integers  # for each word, the latest record that it preceded
    nodes: NDArray[np.void]  # the output, by order


def new_counter(
    thresholds: Sequence[int], markers: Markers, *, words: int, room: int, from_lists: bool
) -> Counter:
    """A counter with a pruning threshold for each order, and `room` for nodes of each."""
    order = len(thresholds)
    open_ngrams, cells = np.zeros(order + 1, _OPEN), np.zeros((order + 1, CLASS_CELLS), np.int64)
    open_ngrams["threshold"][1:] = thresholds
    return Counter(
        state=np.array([(from_lists, order, markers.bos, markers.eos, 0, 0, 0)], _STATE),
        open=open_ngrams,
        statistics=as_statistics(cells),
        cells=cells,
        last_record=np.zeros(words, np.int64),
        nodes=np.empty((order + 1, room), NODE),
    )


@helper
def _settle_counts(counter: Counter, n: int) -> None:
    """Give a closing n-gram its two counts. Its total is the sum of its children so far."""
    state, node = counter.state[0], counter.open[n]
    raw, continuation = counter.statistics[n, RAW], counter.statistics[n, CONTINUATION]
    if not state.from_lists:
        raw.count = node.count + raw.total
        # A window of text goes on to the top order or to </s>. One that ends sooner was given with
        # a count, and no one word precedes it, so all of that count adds to its continuations. To
        # give </s> such a count, a source puts <s> after it, which is counted as lost.
        continuation.count += raw.lost if node.word == state.eos else node.count
    else:
        raw.count = node.count or max(raw.total, node.implied_count, continuation.count)
        if node.count > raw.total and n < state.order and node.word != state.eos:
            raw.lost += node.count - raw.total
            raw.total = node.count
            state.cut_off = 1
    if counter.open[1].word == state.bos:  # Nothing precedes it, so its n-grams keep their counts.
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
def _close(counter: Counter, classes: Classes, n: int) -> None:
    node, statistics = counter.open[n], counter.statistics
    _settle_counts(counter, n)
    kept = (statistics[n, RAW].count > node.threshold) | (node.children > 0)
    # No text has <s> after a word, so there a window stands for words that were already pruned.
    kept &= (n == 1) | (node.word != counter.state[0].bos)
    for view in (RAW, CONTINUATION):
        _add_child(statistics[n - 1, view], statistics[n, view].count, kept)
    # Pruned n-grams are tagged apart, as discounts come from the counts before pruning.
    payload = intern_class(classes, counter.cells[n], n if kept else -n)
    written = counter.nodes[n, u(node.written)]
    written.word, written.children, written.payload = node.word, node.children, payload
    node.written += kept
    counter.open[n - 1].children += kept


@helper
def _open(counter: Counter, n: int, word: int) -> None:
    node = counter.open[n]
    node.word, node.first_record = word, counter.state[0].record
    node.children = node.count = node.implied_count = 0
    for cell in range(CLASS_CELLS):
        counter.cells[n, cell] = 0


@helper
def _count_continuations(counter: Counter, before: int) -> None:
    """An n-gram's continuation count is the number of different words that precede it.

    An open n-gram's records are consecutive, so a word is new to it if the word's latest record
    came before the n-gram's first.
    """
    state = counter.state[0]
    latest, counter.last_record[u(before)] = counter.last_record[u(before)], state.record
    for n in range(1, state.depth + 1):
        counter.statistics[n, CONTINUATION].count += latest < counter.open[n].first_record


@helper
def _add_record(counter: Counter, record: Ids) -> None:
    state = counter.state[0]
    node, before = counter.open[state.depth], record[state.order]
    if state.from_lists and before != NO_WORD:
        node.implied_count += count_of(record, state.order)
    else:
        node.count += count_of(record, state.order)
    if before != NO_WORD:
        _count_continuations(counter, before)


@in_place_kernel
def count_sorted(counter: Counter, classes: Classes, records: Ids, keys: Integers) -> None:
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
