"""The sums over a context's children that Katz and Good-Turing need.

They do not depend on any parameter, so the file holds them for wide contexts. For a narrow one
they are added up when needed, by the code that also fills the file.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Integers, helper, kernel
from ngramd.machine import LANES, prefetch, select, u
from ngramd.smoothing.formulas import good_turing_discount, katz_discount, katz_split
from ngramd.smoothing.methods import FREED_COUNT, UNSEEN_PROBABILITY
from ngramd.smoothing.rule import Rule
from ngramd.store.search import Searches, add_search, find_children, new_searches
from ngramd.store.trie import (
    MISSING,
    RAW,
    TIER_BITS,
    Trie,
    children_of,
    level_at,
    payload_of,
    prefetch_link,
    raw_statistics,
    statistics_index,
    statistics_of,
)

_BATCH = 512


class _Terms(NamedTuple):
    """A batch of the sums' terms: the context that each belongs to, and the node that it counts."""

    owners: Integers
    nodes: Integers
    found: Integers  # working space for the searches


@helper
def _slot(trie: Trie, rule: Rule, n: int, first: int) -> int:
    return int(2 * (trie.levels[n].tiers[1] + (first >> TIER_BITS)) + rule.normaliser)


@helper
def _add_terms(
    trie: Trie, rule: Rule, n: int, terms: _Terms, searches: Searches, size: int, sums: Floats
) -> None:
    """Add each child's Good-Turing discount, or what its word keeps after the shorter context."""
    if rule.normaliser == UNSEEN_PROBABILITY:
        n -= 1
        find_children(trie, n, searches, terms.nodes, terms.found)
    level, discounts, payloads = level_at(trie, n), rule.parameters[n], terms.found
    for index in range(u(size)):
        node = terms.nodes[index]
        payloads[index] = payload_of(trie, level, node) if node != MISSING else 0
        prefetch(trie.statistics, statistics_index(level, payloads[index], RAW))
    for index in range(u(size)):
        count = statistics_of(trie, level, payloads[index], RAW).count
        if rule.normaliser == UNSEEN_PROBABILITY:
            sums[u(terms.owners[index])] += count - katz_discount(count, discounts)
        else:
            sums[u(terms.owners[index])] += good_turing_discount(count, discounts)


@helper
def _sum_children(
    trie: Trie,
    rule: Rule,
    n: int,
    contexts: Integers,
    shorter: Integers,
    normalisers: Floats,
    terms: _Terms,
    searches: Searches,
    sums: Floats,
) -> None:
    """Read each context's stored normaliser, or else sum over its children."""
    level, words, size = level_at(trie, n - 1), trie.words[level_at(trie, n).words :], 0
    for context in contexts:
        first, end = children_of(trie, level, context)
        prefetch(trie.normalisers, select(end - first > LANES, _slot(trie, rule, n, first), 0))
        if rule.normaliser == FREED_COUNT:
            prefetch_link(trie, level_at(trie, n), first)
        else:
            prefetch(words, first)
    for owner, context in enumerate(contexts):
        first, end = children_of(trie, level, context)
        if end - first > LANES:
            normalisers[owner] = trie.normalisers[_slot(trie, rule, n, first)]
            if normalisers[owner] > 0:
                continue
        start = stop = 0
        if rule.normaliser == UNSEEN_PROBABILITY:
            start, stop = children_of(trie, level_at(trie, n - 2), shorter[owner])
        for child in range(first, end):
            terms.owners[u(size)] = owner
            if rule.normaliser == FREED_COUNT:
                terms.nodes[u(size)] = child
            elif n == 2:  # a unigram's node is its word
                terms.nodes[u(size)] = words[u(child)]
                prefetch_link(trie, level, words[u(child)])
            else:
                terms.nodes[u(size)] = MISSING
                add_search(searches, size, start, stop, words[u(child)], True)
            size += 1
            if size == _BATCH:
                _add_terms(trie, rule, n, terms, searches, size, sums)
                size = 0
    _add_terms(trie, rule, n, terms, searches, size, sums)


@helper
def _from_sums(
    trie: Trie,
    rule: Rule,
    n: int,
    contexts: Integers,
    shorter: Integers,
    normalisers: Floats,
    sums: Floats,
) -> None:
    for owner in range(u(len(contexts))):
        if rule.normaliser == UNSEEN_PROBABILITY:
            statistics = raw_statistics(trie, n - 2, shorter[owner])
            total = katz_split(statistics, rule.parameters[n - 1], rule.size)[1]
            summed = (total - sums[owner]) / total
        else:
            summed = sums[owner] + raw_statistics(trie, n - 1, contexts[owner]).lost
        normalisers[owner] = select(normalisers[owner] > 0, normalisers[owner], summed)


@kernel
def sum_normalisers(
    trie: Trie, rule: Rule, n: int, contexts: Integers, shorter: Integers
) -> Floats:
    """The rule's normaliser for each context of n-grams, in the form that a file stores.

    `contexts` are nodes of level n - 1; `shorter` are the same without their first word. Katz's
    form is 1 less the discounted frequencies, after the shorter context, of the context's words.
    """
    if rule.normaliser == UNSEEN_PROBABILITY and n == 1:
        return np.full(len(contexts), 1 - raw_statistics(trie, 0, 0).types / rule.size)
    normalisers, sums = np.zeros(len(contexts)), np.zeros(len(contexts))
    rows = np.empty((3, _BATCH + 1), np.int64)
    terms, searches = _Terms(owners=rows[0], nodes=rows[1], found=rows[2]), new_searches(_BATCH)
    _sum_children(trie, rule, n, contexts, shorter, normalisers, terms, searches, sums)
    _from_sums(trie, rule, n, contexts, shorter, normalisers, sums)
    return normalisers


@kernel
def find_normalisers(
    trie: Trie, rule: Rule, n: int, contexts: Integers, shorter: Integers
) -> Floats:
    """The same, in the form that the formulas take."""
    if rule.normaliser == UNSEEN_PROBABILITY and n == 1:
        return np.ones(len(contexts))  # every word shares what the unigrams free
    normalisers = sum_normalisers(trie, rule, n, contexts, shorter)
    if rule.normaliser == UNSEEN_PROBABILITY and n == 2:
        # Beside its discounted frequency, each unigram has an even share of what was freed.
        freed, total = katz_split(raw_statistics(trie, 0, 0), rule.parameters[1], rule.size)
        even_share = freed / (total * rule.size)
        for index, context in enumerate(contexts):
            normalisers[index] -= raw_statistics(trie, 1, context).types * even_share
    return normalisers
