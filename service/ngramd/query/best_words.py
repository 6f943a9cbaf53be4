"""The k likeliest words after a context, exactly, without scoring the vocabulary.

Each order offers its children best first, from a heap over the peaks of the tiers. The search
ends when the k-th word beats the bound for any word that no order has offered yet (Fagin's
threshold algorithm).
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel
from ngramd.machine import prefetch
from ngramd.query.distribution import Context, node_value, probability_at
from ngramd.smoothing.rule import Rule, view_at
from ngramd.store.search import Searches, add_search, find_children, first_child_from, new_searches
from ngramd.store.trie import MISSING, TIER_BITS, Trie, peak_of, peak_value

_OFFERS_PER_ROUND = 4
_INDEX_BITS, _TIER_FIELD = 40, 7
_PEAK_SHIFT = _INDEX_BITS + 3
_ROUNDING = 1 + 1e-12


class _Frontier(NamedTuple):
    """For each entry of a context, a max-heap of the blocks and nodes that it has yet to offer."""

    heaps: Integers  # peak, tier and index, packed so that they sort by peak
    bases: Integers
    sizes: Integers
    starts: Integers  # the children whose words are wanted
    stops: Integers


class _Offers(NamedTuple):
    """The words of one round, and the working space for scoring them."""

    words: Integers
    nodes: Integers
    found: Integers
    probabilities: Floats
    searches: Searches


class _Best(NamedTuple):
    """The best words so far, in order, with a spare cell at the end."""

    ids: Ids
    probabilities: Floats


@helper
def _push(frontier: _Frontier, entry: int, item: int) -> None:
    heap, at = frontier.heaps[frontier.bases[entry] :], frontier.sizes[entry]
    frontier.sizes[entry] += 1
    while at and heap[at - 1 >> 1] < item:
        heap[at] = heap[at - 1 >> 1]
        at = at - 1 >> 1
    heap[at] = item


@helper
def _pop(frontier: _Frontier, entry: int) -> int:
    frontier.sizes[entry] -= 1
    heap, size = frontier.heaps[frontier.bases[entry] :], frontier.sizes[entry]
    top, item, at = heap[0], heap[size], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += (child + 1 < size) & (heap[child + 1] > heap[child])
        if heap[child] <= item:
            break
        heap[at], at = heap[child], child
    heap[at] = item
    return int(top)


@helper
def _open(
    trie: Trie,
    rule: Rule,
    n: int,
    frontier: _Frontier,
    entry: int,
    tier: int,
    first: int,
    last: int,
) -> None:
    """Push the entries from `first` to `last` of a tier that hold wanted children."""
    level, shift = trie.levels[n], TIER_BITS * tier
    first = max(first, frontier.starts[entry] >> shift)
    last = min(last, frontier.stops[entry] - 1 >> shift)
    for index in range(first, last + 1):
        if tier:
            peak = int(trie.peaks[2 * (level.tiers[tier] + index) + view_at(rule, n)])
        else:
            peak = peak_of(node_value(trie, rule, n, index))
            prefetch(trie.words, level.words + index)
        _push(frontier, entry, peak << _PEAK_SHIFT | tier << _INDEX_BITS | index)


@helper
def _next_offer(trie: Trie, rule: Rule, n: int, frontier: _Frontier, entry: int) -> int:
    """The word with the largest value that an entry has left, or -1 once it has none."""
    while frontier.sizes[entry]:
        item = _pop(frontier, entry)
        tier, index = item >> _INDEX_BITS & _TIER_FIELD, item & (1 << _INDEX_BITS) - 1
        if tier == 0:
            return int(trie.words[trie.levels[n].words + index])
        first = index << TIER_BITS
        _open(trie, rule, n, frontier, entry, tier - 1, first, first + (1 << TIER_BITS) - 1)
    return -1


@kernel
def _new_frontier(
    trie: Trie, rule: Rule, context: Context, first_word: int, end_word: int
) -> _Frontier:
    rows = np.zeros((4, len(context.orders)), np.int64)
    bases, sizes, starts, stops = rows[0], rows[1], rows[2], rows[3]
    room = 0
    for entry, n in enumerate(context.orders):
        start, stop = context.starts[entry], context.stops[entry]
        if end_word - first_word <= rule.size:  # or else every word is wanted
            start = first_child_from(trie, n, start, stop, first_word)
            stop = first_child_from(trie, n, start, stop, end_word)
        bases[entry], starts[entry], stops[entry] = room, start, stop
        room += stops[entry] - starts[entry] + 1
    heaps = np.empty(room, np.int64)
    frontier = _Frontier(heaps=heaps, bases=bases, sizes=sizes, starts=starts, stops=stops)
    for entry, n in enumerate(context.orders):
        tier = 0
        while stops[entry] - starts[entry] > 1 << TIER_BITS * (tier + 1):
            tier += 1
        _open(trie, rule, n, frontier, entry, tier, starts[entry] >> TIER_BITS * tier, stops[entry])
    return frontier


@helper
def _bound(trie: Trie, rule: Rule, context: Context, frontier: _Frontier) -> float:
    """No word that has not been offered is likelier than this."""
    bound = 1 / rule.size
    for entry in range(len(context.orders)):
        lower, largest = bound, 0.0
        if frontier.sizes[entry]:
            largest = peak_value(frontier.heaps[frontier.bases[entry]] >> _PEAK_SHIFT)
        bound = probability_at(trie, rule, context, entry, largest, lower)
        for count in range(int(min(largest, rule.irregular_counts)) + 1):
            # This is NaN where no word has a count of 0, and then it must lose.
            smaller = probability_at(trie, rule, context, entry, float(count), lower)
            bound = smaller if smaller > bound else bound
    return bound * _ROUNDING


@helper
def _insert(best: _Best, word: int, probability: float) -> None:
    """Ties go to the lower id."""
    at = len(best.ids) - 1
    while at and (probability, -word) > (best.probabilities[at - 1], -best.ids[at - 1]):
        best.ids[at], best.probabilities[at] = best.ids[at - 1], best.probabilities[at - 1]
        at -= 1
    best.ids[at], best.probabilities[at] = word, probability


@helper
def _keep_best(
    trie: Trie,
    rule: Rule,
    context: Context,
    offers: _Offers,
    count: int,
    best: _Best,
) -> None:
    """Score the offered words, and keep those that belong among the best."""
    probabilities = offers.probabilities
    for index in range(count):
        probabilities[index] = 1 / rule.size
    for entry, n in enumerate(context.orders):
        start, stop = context.starts[entry], context.stops[entry]
        for index in range(count):
            offers.nodes[index] = MISSING
            add_search(offers.searches, index, start, stop, offers.words[index], True)
        find_children(trie, n, offers.searches, offers.nodes, offers.found)
        for index in range(count):
            value = node_value(trie, rule, n, offers.nodes[index])
            probabilities[index] = probability_at(
                trie, rule, context, entry, value, probabilities[index]
            )
    for index in range(count):
        _insert(best, offers.words[index], probabilities[index])


@helper
def _is_new(offered: Bytes, word: int) -> bool:
    """Mark a word in a set of bits, and say whether it was unmarked."""
    byte, bit = word >> 3, 1 << (word & 7)
    was_new = offered[byte] & bit == 0
    offered[byte] |= bit
    return bool(was_new)


@kernel
def best_words(
    trie: Trie,
    rule: Rule,
    context: Context,
    kinds: Bytes,
    least_kind: int,
    first_word: int,
    end_word: int,
    k: int,
) -> tuple[Ids, Floats]:
    """The k > 0 likeliest ids from `first_word` to `end_word` of kind `least_kind` or above."""
    frontier = _new_frontier(trie, rule, context, first_word, end_word)
    best = _Best(np.full(k + 1, -1, np.int32), np.full(k + 1, -1.0))
    room = max(_OFFERS_PER_ROUND * len(context.orders), k)
    rows = np.empty((3, room + 1), np.int64)
    offers = _Offers(rows[0], rows[1], rows[2], np.empty(room), new_searches(room))
    offered = np.zeros(len(kinds) // 8 + 1, np.uint8)
    exhausted = False
    while not exhausted:
        if best.probabilities[k - 1] > _bound(trie, rule, context, frontier):
            break
        count, exhausted = 0, True
        for entry, n in enumerate(context.orders):
            for _ in range(_OFFERS_PER_ROUND):
                word = _next_offer(trie, rule, n, frontier, entry)
                if word >= 0 and kinds[word] >= least_kind and _is_new(offered, word):
                    offers.words[count] = word
                    count += 1
                exhausted &= word < 0
        # Words that no order lists all tie, so only the first k of them can win.
        for word in range(first_word, end_word if exhausted else first_word):
            if count < k and kinds[word] >= least_kind and _is_new(offered, word):
                offers.words[count] = word
                count += 1
            elif count == k:
                break
        _keep_best(trie, rule, context, offers, count, best)
    while k and best.ids[k - 1] < 0:
        k -= 1
    return best.ids[:k], best.probabilities[:k]
