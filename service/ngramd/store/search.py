"""Finding many children at once, so that their cache misses overlap.

A search narrows its range one tier at a time, by comparing a cache line of sampled words in one
instruction. Searches queue by the highest tier that they need. All take a step before any takes
the next, and no step branches on data.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import (
    LANES,
    lanes_above,
    lanes_equal,
    leading_zeros,
    lowest_bit,
    prefetch,
    select,
    u,
)
from ngramd.store.trie import (
    MAX_WORDS,
    MISSING,
    TIER_BITS,
    TIERS,
    Level,
    Trie,
    children_of,
    level_at,
    prefetch_link,
    raw_statistics,
)

_SEARCH = np.dtype(
    [
        ("first", "i8"),  # the range of nodes to search, with both its ends
        ("last", "i8"),
        ("line", "i8"),  # where the LANES entries start that the search has come down to
        ("word", "i4"),
        ("owner", "u4"),
    ]
)
Queue = NDArray[np.void]


class Searches(NamedTuple):
    """Searches in one level. Those that start at tier t are queued[t * room : ends[t]]."""

    queued: Queue
    ends: Integers
    room: int


@kernel
def new_searches(size: int) -> Searches:
    """Room for `size` searches at a time."""
    room, ends = size + 1, np.empty(TIERS, np.int64)
    for tier in range(TIERS):
        ends[tier] = tier * room
    return Searches(np.empty(TIERS * room, _SEARCH), ends, room)


@helper
def add_search(
    searches: Searches, owner: int, start: int, stop: int, word: int, is_wanted: bool
) -> None:
    """Queue a search for `word` among the nodes from `start` to `stop`, if it is wanted."""
    span = stop - 1 - start & MAX_WORDS - 1  # The mask gives an empty range a queue too.
    tier = u(leading_zeros(u(span | 1)) ^ 63) // u(TIER_BITS)
    at = searches.ends[tier]
    search = searches.queued[u(at)]
    search.first, search.last, search.word, search.owner = start, stop - 1, word, owner
    searches.ends[tier] = at + (is_wanted & (stop - 1 - start >= 0))


@helper
def _descend(samples: Ids, below: Ids, tier: int, queue: Queue, is_first_step: bool) -> None:
    """Take each search to the line under the last entry whose word is not past its own."""
    shift = u(TIER_BITS * tier)
    for search in queue:
        # The range's first entry needs no comparing, and may hold another parent's word.
        first = np.int64(u(search.first) >> shift)
        if is_first_step:
            start, past = first + 1, lanes_above(samples, first + 1, search.word)
        else:
            start = max(search.line, first)
            past = lanes_above(samples, start, search.word) & ~u(1)
        entry = min(start - 1 + lowest_bit(past | u(1 << LANES)), np.int64(u(search.last) >> shift))
        search.line = entry << TIER_BITS
        prefetch(below, search.line)


@helper
def _choose_lines(words: Ids, queue: Queue) -> None:
    """For ranges of up to LANES nodes, choose a line that reaches into no other cache line."""
    for search in queue:
        search.line = max(search.first & -LANES, search.last + 1 - LANES)
        prefetch(words, search.first)
        prefetch(words, search.last)


@helper
def _finish(
    trie: Trie, level: Level, queue: Queue, nodes: Integers, found: Integers, count: int
) -> int:
    words = trie.words[level.words :]
    for search in queue:
        line, owner = search.line, search.owner
        first = max(line, search.first)
        matches = lanes_equal(words, line, search.word) >> u(first - line)
        node = first + lowest_bit(matches)
        is_found = node <= min(search.last, line + LANES)
        node = nodes[owner] = select(is_found, node, MISSING)
        prefetch_link(trie, level, node)
        found[u(count)] = owner
        count += is_found
    return count


@in_place_kernel
def find_children(trie: Trie, n: int, searches: Searches, nodes: Integers, found: Integers) -> int:
    """Run the queued searches in level n, and start loading the links of the nodes that they find.

    Each sets nodes[owner] to its node or to MISSING; one of an empty range sets nothing. The owners
    that found one are listed in `found`, which needs a spare cell. Returns their number.
    """
    level, tiers, ends, room = level_at(trie, n), trie.levels[n].tiers, searches.ends, searches.room
    highest = TIERS - 1
    while highest and ends[highest] == highest * room:
        highest -= 1
    words = trie.words[level.words :]
    _choose_lines(words, searches.queued[: ends[0]])
    for tier in range(highest, 0, -1):
        samples = trie.samples[tiers[tier] :]
        below = trie.samples[tiers[tier - 1] :] if tier > 1 else words
        _descend(samples, below, tier, searches.queued[tier * room : ends[tier]], True)
        for top in range(tier + 1, highest + 1):
            _descend(samples, below, tier, searches.queued[top * room : ends[top]], False)
    count = 0
    for top in range(highest + 1):
        count = _finish(trie, level, searches.queued[top * room : ends[top]], nodes, found, count)
        ends[top] = top * room
    return count


@helper
def first_child_from(trie: Trie, n: int, start: int, stop: int, word: int) -> int:
    """The first node of level n, from `start` to `stop`, that has this word or a later one."""
    words = trie.words[level_at(trie, n).words :]
    while start < stop:
        middle = start + stop >> 1
        start, stop = (middle + 1, stop) if words[u(middle)] < word else (start, middle)
    return start


@kernel
def find_paths(trie: Trie, ngrams: Ids) -> Integers:
    """Cell [n, row] is the node of a row's first n word ids, or MISSING. Row 0 is the root."""
    count, order = ngrams.shape
    paths, found = np.full((order + 1, count), MISSING, np.int64), np.empty(count + 1, np.int64)
    searches = new_searches(count)
    for row in range(count):
        paths[0, row], found[row] = 0, row
    for n in range(order):
        for row in found[:count]:
            start, stop = children_of(trie, level_at(trie, n), paths[n, row])
            add_search(searches, row, start, stop, ngrams[row, n], True)
        count = find_children(trie, n + 1, searches, paths[n + 1], found)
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
