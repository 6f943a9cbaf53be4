"""The distribution after one context: finding the context, and the probabilities of its words."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.query.conditional import set_normalisers
from ngramd.query.matching import match_block, new_matches
from ngramd.smoothing.methods import NO_NORMALISER, SEEN_CONTEXTS
from ngramd.smoothing.rule import Rule, ngram_value, reaches_unseen, shares
from ngramd.store.trie import MISSING, Trie, children_of, level_at, payload_of


class Context(NamedTuple):
    """An entry for each order that has a say after a context, the lowest first."""

    orders: Integers
    nodes: Integers  # of the context's last n - 1 words, or MISSING
    payloads: Integers
    starts: Integers  # the node's children
    stops: Integers
    normalisers: Floats


@kernel
def find_context(trie: Trie, rule: Rule, words: Ids) -> Context:
    """Locate the end of a context, given as ids in reading order."""
    length = min(len(words), rule.order - 1)
    ids, positions = np.empty(length, np.int32), np.empty(length, np.uint8)
    for token in range(length):
        ids[token], positions[token] = words[len(words) - length + token], token
    matches = new_matches(trie, rule.order, length)
    match_block(trie, rule, ids, positions, matches)
    rows = np.zeros((5, rule.order), np.int64)
    orders, nodes, payloads, starts, stops = rows[0], rows[1], rows[2], rows[3], rows[4]
    normalisers, by_cell = np.ones(rule.order), np.ones(length + 2)
    next_cell = np.full(1, length + 1)
    count = 0
    for n in range(1, length + 2):
        node = matches.node[n - 1, length]
        is_seen = rule.reach == SEEN_CONTEXTS and node != MISSING
        if not (is_seen or reaches_unseen(rule, n, length)):
            continue
        orders[count], nodes[count], payloads[count] = n, node, matches.payload[n - 1, length]
        if node != MISSING:
            starts[count], stops[count] = children_of(trie, level_at(trie, n - 1), node)
        if rule.normaliser != NO_NORMALISER:
            set_normalisers(trie, rule, n, matches, next_cell, by_cell)
            normalisers[count] = by_cell[length + 1]
        count += 1
    return Context(
        orders=orders[:count],
        nodes=nodes[:count],
        payloads=payloads[:count],
        starts=starts[:count],
        stops=stops[:count],
        normalisers=normalisers[:count],
    )


@in_place_kernel
def probability_at(
    trie: Trie, rule: Rule, context: Context, entry: int, value: float, lower: float
) -> float:
    """A word's probability at one entry of a context, from its value there and the entry below."""
    n, payload = context.orders[entry], context.payloads[entry]
    own, inherited = shares(trie, rule, n, value, payload, context.normalisers[entry])
    return own + inherited * lower


@helper
def node_value(trie: Trie, rule: Rule, n: int, node: int) -> float:
    payload = payload_of(trie, level_at(trie, n), node) if node != MISSING else 0
    return ngram_value(trie, rule, n, payload)


@kernel
def whole_distribution(trie: Trie, rule: Rule, context: Context) -> Floats:
    """The probability of every word id. That of <s> means nothing."""
    probabilities = np.full(trie.levels[1].nodes, 1 / rule.size)
    for entry, n in enumerate(context.orders):
        payload, normaliser = context.payloads[entry], context.normalisers[entry]
        own, inherited = shares(trie, rule, n, 0.0, payload, normaliser)
        word = 0
        for child in range(context.starts[entry], context.stops[entry] + 1):
            is_last = child == context.stops[entry]
            listed = len(probabilities) if is_last else trie.words[trie.levels[n].words + child]
            for unlisted in range(word, listed):
                probabilities[unlisted] = own + inherited * probabilities[unlisted]
            if not is_last:
                value = node_value(trie, rule, n, child)
                mine, passed = shares(trie, rule, n, value, payload, normaliser)
                probabilities[listed] = mine + passed * probabilities[listed]
                word = listed + 1
    return probabilities
