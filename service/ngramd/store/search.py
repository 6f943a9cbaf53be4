"""Finding many children at once, so that their cache misses overlap.

A search narrows its range one tier at a time, by comparing a cache line of sampled words in one
instruction. Every search takes a step before any takes the next, and no step branches on data.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import LANES, count_at_most, prefetch, select, u
from ngramd.store.trie import MISSING, TIER_BITS, TIERS, Trie, first_child, level_at


class Searches(NamedTuple):
    """Search i looks for word[i] among the nodes from start[i] to stop[i] of one level."""

    start: Integers
    stop: Integers
    word: Integers
    owner: Integers  # for the caller's use
    node: Integers  # the result, or MISSING
    wide: Integers  # working space: row t lists the searches wider than an entry of tier t
    wide_sizes: Integers


@kernel
def new_searches(size: int) -> Searches:
    rows = np.empty((6 + TIERS, max(size + 1, TIERS)), np.int64)
    return Searches(rows[0], rows[1], rows[2], rows[3], rows[4], rows[6:], rows[5])


@helper
def set_search(searches: Searches, index: int, start: int, stop: int, word: int) -> None:
    searches.start[u(index)] = start
    searches.stop[u(index)] = stop
    searches.word[u(index)] = word


@helper
def _narrow(trie: Trie, order: int, tier: int, searches: Searches, wide: Integers) -> None:
    """Confine each of the `wide` searches to the one entry of a tier that it needs."""
    shift, samples = TIER_BITS * tier, trie.levels[order].tiers[tier]
    below = trie.samples[trie.levels[order].tiers[tier - 1] :]
    if tier == 1:
        below = trie.words[trie.levels[order].words :]
    for index in wide:
        start, stop = searches.start[u(index)], searches.stop[u(index)]
        entry = start >> shift
        later = (stop - 1 >> shift) - entry
        entry += count_at_most(trie.samples, samples + entry + 1, later, searches.word[u(index)])
        prefetch(below, entry << TIER_BITS)
        searches.start[u(index)] = max(start, entry << shift)
        searches.stop[u(index)] = min(stop, entry + 1 << shift)


@in_place_kernel
def find_children(trie: Trie, order: int, searches: Searches, count: int) -> None:
    """Run the first `count` searches in level `order`.

    Each one's `stop` becomes the first node of its range with a later word than the one sought.
    """
    level, starts, stops, wide = level_at(trie, order), searches.start, searches.stop, searches.wide
    words = trie.words[level.words :]
    sizes = searches.wide_sizes
    size = 0
    for index in range(u(count)):
        start, stop = starts[index], stops[index]
        prefetch(words, start)
        prefetch(words, stop - 1)
        wide[1, u(size)] = index
        size += stop - start > LANES
    tier = 1
    while size:
        sizes[tier], size = size, 0
        samples = trie.samples[trie.levels[order].tiers[tier] :]
        for index in wide[tier, : sizes[tier]]:
            start = starts[u(index)]
            stop = stops[u(index)]
            prefetch(samples, (start >> TIER_BITS * tier) + 1)
            prefetch(samples, stop - 1 >> TIER_BITS * tier)
            wide[u(tier + 1), u(size)] = index
            size += stop - start > LANES << TIER_BITS * tier
        tier += 1
    for coarse in range(tier - 1, 0, -1):
        _narrow(trie, order, coarse, searches, wide[coarse, : sizes[coarse]])
    for index in range(u(count)):
        start, word = starts[index], searches.word[index]
        end = start + count_at_most(words, start, stops[index] - start, word)
        found = (end > start) & (words[u(max(end - 1, 0))] == word)
        searches.node[index] = select(found, end - 1, MISSING)
        stops[index] = end


@kernel
def find_ngrams(trie: Trie, ngrams: Ids) -> Integers:
    """The node of each row of word ids, or MISSING. A row of no words is the root."""
    count, order = ngrams.shape
    searches = new_searches(count)
    for row in range(count):
        searches.node[row] = 0
    for n in range(order):
        level = level_at(trie, n)
        for row in range(count):
            node, start, stop = searches.node[row], 0, 0
            if node != MISSING:
                start, stop = first_child(trie, level, node), first_child(trie, level, node + 1)
            set_search(searches, row, start, stop, ngrams[row, n])
        find_children(trie, n + 1, searches, count)
    return searches.node[:count]
