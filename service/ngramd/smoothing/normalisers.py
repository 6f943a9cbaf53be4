"""The sums over a context's children that Katz and Good-Turing need.

They do not depend on any parameter, so the file holds them for wide contexts. For a narrow one
they are added up when needed, by the code that also fills the file.
"""

import numpy as np

from ngramd.jit import Floats, Integers, helper, kernel
from ngramd.machine import LANES, prefetch
from ngramd.smoothing.formulas import good_turing_discount, katz_discount, katz_split
from ngramd.smoothing.methods import FREED_COUNT
from ngramd.smoothing.rule import Rule
from ngramd.store.search import Searches, find_children, new_searches, set_search
from ngramd.store.trie import (
    MISSING,
    RAW,
    TIER_BITS,
    Statistics,
    Trie,
    first_child,
    level_at,
    payload_of,
    prefetch_link,
    statistics_of,
)

_BATCH = 512


@helper
def _statistics(trie: Trie, n: int, node: int) -> Statistics:
    return statistics_of(trie, level_at(trie, n), payload_of(trie, level_at(trie, n), node), RAW)


@helper
def _children(trie: Trie, n: int, node: int) -> tuple[int, int]:
    return first_child(trie, level_at(trie, n), node), first_child(
        trie, level_at(trie, n), node + 1
    )


@helper
def _slot(trie: Trie, rule: Rule, n: int, first: int) -> int:
    return int(2 * (trie.levels[n].tiers[1] + (first >> TIER_BITS)) + rule.normaliser)


@helper
def _add_batch(trie: Trie, rule: Rule, n: int, batch: Searches, size: int, sums: Floats) -> None:
    """Add each child's Good-Turing discount, or what its word keeps after the shorter context."""
    if rule.normaliser == FREED_COUNT:
        for index in range(size):
            count = _statistics(trie, n, batch.node[index]).count
            sums[batch.owner[index]] += good_turing_discount(count, rule.parameters[n])
        return
    find_children(trie, n - 1, batch, size)
    for index in range(size):
        prefetch_link(trie, level_at(trie, n - 1), batch.node[index])
    for index in range(size):
        if batch.node[index] != MISSING:
            count = _statistics(trie, n - 1, batch.node[index]).count
            sums[batch.owner[index]] += count - katz_discount(count, rule.parameters[n - 1])


@kernel
def find_normalisers(
    trie: Trie, rule: Rule, n: int, contexts: Integers, shorter: Integers
) -> Floats:
    """The rule's normaliser for each context of n-grams.

    `contexts` are nodes of level n - 1; `shorter` are the same without their first word.
    """
    normalisers, sums = np.zeros(len(contexts)), np.zeros(len(contexts))
    is_katz = rule.normaliser != FREED_COUNT
    if is_katz and n == 1:
        normalisers += 1 - _statistics(trie, 0, 0).types / rule.size
        return normalisers
    for context in contexts:
        first, end = _children(trie, n - 1, context)
        prefetch(trie.normalisers, _slot(trie, rule, n, first))
        prefetch(trie.words, level_at(trie, n).words + first)
        prefetch_link(trie, level_at(trie, n), first)
    batch, size = new_searches(_BATCH), 0
    for owner, context in enumerate(contexts):
        first, end = _children(trie, n - 1, context)
        if end - first > LANES:
            normalisers[owner] = trie.normalisers[_slot(trie, rule, n, first)]
        if normalisers[owner] > 0:
            continue
        start, stop = _children(trie, n - 2, shorter[owner]) if is_katz else (0, 0)
        for child in range(first, end):
            set_search(batch, size, start, stop, trie.words[level_at(trie, n).words + child])
            batch.node[size], batch.owner[size] = child, owner
            size += 1
            if size == _BATCH:
                _add_batch(trie, rule, n, batch, size, sums)
                size = 0
    _add_batch(trie, rule, n, batch, size, sums)
    for owner, context in enumerate(contexts):
        if normalisers[owner] > 0:
            continue
        if is_katz:
            statistics = _statistics(trie, n - 2, shorter[owner])
            total = katz_split(statistics, rule.parameters[n - 1], rule.size)[1]
            normalisers[owner] = (total - sums[owner]) / total
        else:
            normalisers[owner] = sums[owner] + _statistics(trie, n - 1, context).lost
    return normalisers
