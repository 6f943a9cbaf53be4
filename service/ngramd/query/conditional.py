"""The probability of every token of a batch, given those before it."""

import numpy as np

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel
from ngramd.machine import u
from ngramd.query.matching import Matches, match_block, new_matches
from ngramd.smoothing.methods import NO_NORMALISER, SEEN_CONTEXTS
from ngramd.smoothing.normalisers import find_normalisers
from ngramd.smoothing.rule import (
    Rule,
    for_each_formula,
    needs_normaliser,
    ngram_value,
    reaches_unseen,
    shares,
)
from ngramd.store.trie import Trie

BLOCK = 1024  # enough tokens to overlap their cache misses, few enough to stay in the cache


@helper
def _list_reached(rule: Rule, n: int, matches: Matches, size: int) -> int:
    """List in `found` the cells that order n reaches, seen or not. Returns their number."""
    count = 0
    for cell in range(u(1), u(size + 1)):
        matches.found[u(count)] = cell
        count += reaches_unseen(rule, n, matches.position[cell])
    return count


@helper
def _list_needs(
    trie: Trie, rule: Rule, n: int, matches: Matches, cells: Integers, needs: Integers
) -> int:
    """Write a column for each cell that needs a normaliser: it, its context, the shorter one."""
    count = 0
    for cell in cells:
        before = u(cell - 1)
        needs[0, u(count)] = cell
        needs[1, u(count)] = matches.node[u(n - 1), before]
        needs[2, u(count)] = matches.node[u(max(n - 2, 0)), before]
        payload, context = matches.payload[u(n), u(cell)], matches.payload[u(n - 1), before]
        count += needs_normaliser(trie, rule, n, payload, context)
    return count


@kernel
def set_normalisers(
    trie: Trie, rule: Rule, n: int, matches: Matches, cells: Integers, normalisers: Floats
) -> None:
    """Give each of `cells` that needs one the normaliser of its context at order n."""
    needs = np.empty((3, len(cells) + 1), np.int64)
    count = _list_needs(trie, rule, n, matches, cells, needs)
    found = find_normalisers(trie, rule, n, needs[1][:count], needs[2][:count])
    for index in range(count):
        normalisers[needs[0, index]] = found[index]


@for_each_formula
@helper
def _smooth(
    rule: Rule,
    trie: Trie,
    n: int,
    matches: Matches,
    cells: Integers,
    normalisers: Floats,
    probabilities: Floats,
) -> None:
    """Turn the probabilities of `cells` from those of order n - 1 into those of order n."""
    payloads, contexts = matches.payload[n], matches.payload[n - 1]
    for cell in cells:
        value = ngram_value(trie, rule, n, payloads[u(cell)])
        own, inherited = shares(trie, rule, n, value, contexts[u(cell - 1)], normalisers[u(cell)])
        probabilities[u(cell)] = own + inherited * probabilities[u(cell)]


@kernel
def conditional_probabilities(
    trie: Trie, rule: Rule, ids: Ids, positions: Bytes
) -> tuple[Floats, Bytes]:
    """P(ids[i] | the positions[i] ids before it), and the length of the n-gram that matched."""
    probabilities, lengths = np.empty(len(ids)), np.empty(len(ids), np.uint8)
    room = min(len(ids), BLOCK) + rule.order
    matches = new_matches(trie, rule.order, room)
    block, normalisers = np.empty(room + 1), np.ones(room + 1)
    for start in range(0, len(ids), BLOCK):
        # A block begins with the previous block's last tokens, as context only.
        overlap, end = min(start, rule.order - 1), min(start + BLOCK, len(ids))
        match_block(
            trie, rule, ids[start - overlap : end], positions[start - overlap : end], matches
        )
        size = overlap + end - start
        for cell in range(u(size + 1)):
            block[cell] = 1 / rule.size
        for n in range(1, rule.order + 1):
            cells = matches.continued[n][: matches.continued_sizes[n]]
            if rule.reach != SEEN_CONTEXTS:
                cells = matches.found[: _list_reached(rule, n, matches, size)]
            if rule.normaliser != NO_NORMALISER:
                set_normalisers(trie, rule, n, matches, cells, normalisers)
            _smooth(rule, (trie, n, matches, cells, normalisers, block))
        for step in range(u(end - start)):
            probabilities[u(start) + step] = block[u(overlap + 1) + step]
            lengths[u(start) + step] = matches.length[u(overlap + 1) + step]
    return probabilities, lengths
