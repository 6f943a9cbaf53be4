"""The records of a backoff model's n-grams, and the trie's nodes for them. Nothing is counted.

Such a record has the words, and then the payload that holds a probability and a backoff weight.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Floats, Ids, Integers, in_place_kernel
from ngramd.machine import prefetch, u
from ngramd.store.trie import IMPLIED_CONTEXT, stored_probability
from ngramd.training.counter import NODE
from ngramd.training.counting import LevelPart, Shard
from ngramd.training.job import Job, Report
from ngramd.training.records import (
    NO_WORD,
    RECORDS,
    Block,
    Layout,
    Markers,
    last_int64,
)
from ngramd.training.scratch import Saved, ScratchFile
from ngramd.training.sorting import ROW_MASK, sorted_chunks
from ngramd.training.spill import Runs
from ngramd.training.symbols import SymbolTable

_SLICE = 1 << 16
_AHEAD = 16


@dataclass(frozen=True, kw_only=True)
class StoredNgrams(Block):
    """N-grams of one length, each a row of `ids`."""

    cells_after_words = 2

    payloads: Integers

    def tally(self, tallies: Floats, symbols: SymbolTable) -> None:
        np.add.at(tallies[:, RECORDS], self.ids[:, 0], 1.0)

    def records(self, layout: Layout, markers: Markers) -> Iterator[Ids]:
        records = np.full((len(self.ids), layout.width), NO_WORD, np.int32)
        records[:, : self.ids.shape[1]] = self.ids
        records[:, -2:].view(np.int64)[:, 0] = self.payloads
        yield records


def arrange_shard(job: Job, layout: Layout, runs: Sequence[Runs], report: Report) -> Shard:
    """Each level keeps its newest node back, as the next records may give it more children."""
    path = np.full(job.order + 1, NO_WORD, np.int32)
    nodes, sizes = np.empty((job.order + 1, _SLICE + 1), NODE), np.zeros(job.order + 1, np.int64)
    sizes[0] = 1  # the root
    saved: list[list[Saved]] = [[] for _ in sizes]
    with ScratchFile(job.scratch) as file:
        for records, keys in sorted_chunks(job, layout, runs, report):
            for first in range(0, len(keys), _SLICE):
                _add_nodes(records, keys[first : first + _SLICE], path, nodes, sizes)
                for n in np.flatnonzero(sizes > 1).tolist():
                    saved[n].append(file.save(nodes[n, : sizes[n] - 1]))
                    nodes[n, 0], sizes[n] = nodes[n, sizes[n] - 1], 1
                report(min(_SLICE, len(keys) - first))
            del records, keys
        for n, size in enumerate(sizes):
            saved[n].append(file.save(nodes[n, :size]))
        none = file.save(np.empty(0))
    return Shard([[LevelPart(level, classes=none, uses=none)] for level in saved])


@in_place_kernel
def _add_nodes(
    records: Ids, keys: Integers, path: Ids, nodes: NDArray[np.void], sizes: Integers
) -> None:
    """Add a node for each record, and for any context that it lacks. `path` is the last n-gram."""
    cells, width, order = records.reshape(-1), records.shape[1], len(path) - 1
    for index in range(len(keys)):
        ahead = (keys[min(index + _AHEAD, len(keys) - 1)] & ROW_MASK) * width
        prefetch(cells, ahead)
        prefetch(cells, ahead + width - 1)
        record, n = records[u(keys[index] & ROW_MASK)], 0
        while n < order and record[u(n)] != NO_WORD:
            if record[u(n)] != path[u(n)]:
                path[u(n)], path[u(n + 1)] = record[u(n)], NO_WORD
                nodes[u(n), u(sizes[u(n)] - 1)].children += 1
                new = nodes[u(n + 1), u(sizes[u(n + 1)])]
                new.word, new.children, new.payload = record[u(n)], 0, IMPLIED_CONTEXT
                sizes[u(n + 1)] += 1
            n += 1
        # Of repeated entries the likeliest wins, whatever their order.
        node, payload = nodes[u(n), u(sizes[u(n)] - 1)], last_int64(record)
        held = node.payload
        if (stored_probability(payload), payload) > (stored_probability(held), held):
            node.payload = payload
