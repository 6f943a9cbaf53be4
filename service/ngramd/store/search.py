"""Finding many children at once, so that their cache misses overlap.

A search narrows its range one tier at a time, by comparing a cache line of sampled words in one
instruction. Every search takes a step before any takes the next, and no step branches on data.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Ids, Integers, helper, kernel
from ngramd.machine import LANES, count_at_most, prefetch, select, u
from ngramd.store.trie import MISSING, TIER_BITS, Level, Trie, first_child


class Searches(NamedTuple):
    """Search i looks for word[i] among the nodes from start[i] to stop[i] of one level."""

    start: Integers
    stop: Integers
    word: Integers
    owner: Integers  # for the caller's use
    node: Integers  # the result, or MISSING
    wide: Integers  # working space


@kernel
def new_searches(size: int) -> Searches:
    rows = np.empty((6, size + 1), np.int64)
    return Searches(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5])


@helper
def set_search(searches: Searches, index: int, start: int, stop: int, word: int) -> None:
    searches.start[u(index)] = start
    searches.stop[u(index)] = stop
    searches.word[u(index)] = word


@helper
def _narrow(trie: Trie, level: Level, tier: int, searches: Searches, count: int) -> None:
    """Confine each search that spans more than one entry of a tier to the one it needs."""
    shift, samples = TIER_BITS * tier, level.tiers[tier]
    wide = 0
    for index in range(u(count)):
        searches.wide[u(wide)] = index
        wide += searches.stop[index] - searches.start[index] > 1 << shift
    if tier == 1:  # higher tiers are small enough to stay in the cache
        for index in searches.wide[:wide]:
            prefetch(trie.samples, samples + (searches.start[u(index)] >> shift) + 1)
    for index in searches.wide[:wide]:
        start, stop = searches.start[u(index)], searches.stop[u(index)]
        entry = start >> shift
        later = (stop - 1 >> shift) - entry
        entry += count_at_most(trie.samples, samples + entry + 1, later, searches.word[u(index)])
        searches.start[u(index)] = max(start, entry << shift)
        searches.stop[u(index)] = min(stop, entry + 1 << shift)


@kernel
def find_children(trie: Trie, order: int, searches: Searches, count: int) -> None:
    """Run the first `count` searches in level `order`.

    Each one's `stop` becomes the first node of its range with a later word than the one sought.
    """
    level = trie.levels[order]
    widths = 0
    for index in range(u(count)):
        widths |= max(searches.stop[index] - searches.start[index] - 1, 0)
    tier = 0
    while widths >> TIER_BITS * (tier + 1):
        tier += 1
    for coarse in range(tier, 0, -1):
        _narrow(trie, level, coarse, searches, count)
    words = level.words
    for index in range(u(count)):
        prefetch(trie.words, words + searches.start[index])
        prefetch(trie.words, words + searches.start[index] + LANES - 1)
    for index in range(u(count)):
        start, word = searches.start[index], searches.word[index]
        passed = count_at_most(trie.words, words + start, searches.stop[index] - start, word)
        last = start + max(passed - 1, 0)
        found = (passed > 0) & (trie.words[u(words + last)] == word)
        searches.node[index] = select(found, last, MISSING)
        searches.stop[index] = start + passed


@kernel
def find_ngrams(trie: Trie, ngrams: Ids) -> Integers:
    """The node of each row of word ids, or MISSING. A row of no words is the root."""
    count, order = ngrams.shape
    searches = new_searches(count)
    for row in range(count):
        searches.node[row] = 0
    for n in range(order):
        level = trie.levels[n]
        for row in range(count):
            node, start, stop = searches.node[row], 0, 0
            if node != MISSING:
                start, stop = first_child(trie, level, node), first_child(trie, level, node + 1)
            set_search(searches, row, start, stop, ngrams[row, n])
        find_children(trie, n + 1, searches, count)
    return searches.node[:count]
