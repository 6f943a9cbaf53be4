"""Finding many children at once, so that their cache misses overlap.

A search narrows its range one tier at a time, by comparing a cache line of sampled words in one
instruction. Every search takes a step before any takes the next, and no step branches on data.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import LANES, count_at_most, prefetch, select, u
from ngramd.store.trie import MISSING, TIER_BITS, Trie, first_child, level_at, raw_statistics


class Searches(NamedTuple):
    """Search i looks for word[i] among the nodes from start[i] to stop[i] of one level."""

    start: Integers
    stop: Integers
    word: Integers
    owner: Integers  # for the caller's use
    node: Integers  # the result, or MISSING
    line: Integers  # working space: where a step reads its LANES entries
    lanes: Integers  # and which of them lie in the range


@kernel
def new_searches(size: int) -> Searches:
    rows = np.empty((7, size + 1), np.int64)
    return Searches(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6])


@helper
def set_search(searches: Searches, index: int, start: int, stop: int, word: int) -> None:
    searches.start[u(index)] = start
    searches.stop[u(index)] = stop
    searches.word[u(index)] = word


@helper
def _narrow(entries: Ids, tier: int, searches: Searches, count: int) -> None:
    """Confine each search to one entry of a tier: the last whose word is not past its own.

    Separate loops let the arithmetic be vectorised, and keep the loads from waiting for it.
    """
    starts, stops, lines, lanes = searches.start, searches.stop, searches.line, searches.lanes
    shift, passed = TIER_BITS * tier, searches.node
    for index in range(u(count)):
        second = (starts[index] >> shift) + 1  # the range's first entry needs no comparing
        later = (stops[index] - 1 >> shift) + 1 - second
        # Entries that lie in one cache line are read from its start, so as not to touch the next.
        skipped = second & LANES - 1 if (second & LANES - 1) + later <= LANES else 0
        is_wide = stops[index] - starts[index] > 1 << shift
        lines[index] = second - skipped if is_wide else 0
        lanes[index] = (1 << (later & 31)) - 1 << skipped if is_wide else 0
    if tier <= 1:  # higher tiers are small enough to stay in the cache
        for index in range(u(count)):
            prefetch(entries, lines[index] if tier else starts[index])
            prefetch(entries, lines[index] + LANES - 1)
    for index in range(u(count)):
        passed[index] = count_at_most(entries, lines[index], lanes[index], searches.word[index])
    for index in range(u(count)):
        start, stop = starts[index], stops[index]
        entry = (start >> shift) + passed[index]
        starts[index] = max(start, entry << shift)
        stops[index] = min(stop, entry + 1 << shift) if lanes[index] else stop


@in_place_kernel
def find_children(trie: Trie, order: int, searches: Searches, count: int) -> None:
    """Run the first `count` searches in level `order`.

    Each one's `stop` becomes the first node of its range with a later word than the one sought.
    """
    level, widths = trie.levels[order], 0
    for index in range(u(count)):
        widths |= max(searches.stop[index] - searches.start[index] - 1, 0)
    highest = 0
    while widths >> TIER_BITS * (highest + 1):
        highest += 1
    words = trie.words[level.words :]
    for tier in range(highest, -1, -1):
        _narrow(trie.samples[level.tiers[tier] :] if tier else words, tier, searches, count)
    for index in range(u(count)):
        start, word = searches.start[index], searches.word[index]
        is_node = searches.stop[index] > start
        searches.node[index] = select(is_node & (words[u(start)] == word), start, MISSING)
        searches.stop[index] = start + (is_node & (words[u(start)] <= word))


@kernel
def find_paths(trie: Trie, ngrams: Ids) -> Integers:
    """Cell [n, row] is the node of a row's first n word ids, or MISSING. Row 0 is the root."""
    count, order = ngrams.shape
    searches, paths = new_searches(count), np.zeros((order + 1, count), np.int64)
    for n in range(order):
        level = level_at(trie, n)
        for row in range(count):
            node, start, stop = paths[n, row], 0, 0
            if node != MISSING:
                start, stop = first_child(trie, level, node), first_child(trie, level, node + 1)
            set_search(searches, row, start, stop, ngrams[row, n])
        find_children(trie, n + 1, searches, count)
        for row in range(count):
            paths[n + 1, row] = searches.node[row]
    return paths


@kernel
def count_ngrams(trie: Trie, ngrams: Ids, lengths: Integers) -> tuple[Integers, Integers]:
    """c(h w) and c(h) for the first lengths[row] word ids of each row."""
    paths = find_paths(trie, ngrams)
    counts, totals = np.zeros(len(lengths), np.int64), np.zeros(len(lengths), np.int64)
    for row, n in enumerate(lengths):
        if paths[n, row] != MISSING:
            counts[row] = raw_statistics(trie, n, paths[n, row]).count
        if paths[n - 1, row] != MISSING:
            totals[row] = raw_statistics(trie, n - 1, paths[n - 1, row]).total
    return counts, totals
