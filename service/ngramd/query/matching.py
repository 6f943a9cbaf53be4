"""Finding every n-gram of a block of tokens, one order at a time."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import prefetch, u
from ngramd.smoothing.rule import Rule, view_at
from ngramd.store.search import Searches, add_search, find_children, new_searches
from ngramd.store.trie import (
    MISSING,
    Trie,
    children_of,
    is_listed,
    level_at,
    payload_of,
    prefetch_link,
    statistics_index,
)


class Matches(NamedTuple):
    """Cell [n, i + 1] describes the n-gram that ends at token i, so [n - 1, i] is its context."""

    node: Integers  # or MISSING
    payload: Integers  # or 0
    length: Integers  # cell i + 1: the longest listed n-gram
    word: Integers  # cell i + 1: the token
    position: Integers  # cell i + 1: the number of tokens before it in its sentence
    found: Integers  # working space: the cells of one order that hold a node
    continued: Integers  # row n lists the cells whose context at order n is in the trie
    continued_sizes: Integers
    searches: Searches


@kernel
def new_matches(trie: Trie, order: int, size: int) -> Matches:
    """Room for blocks of `size` tokens."""
    tables = np.empty((3, order + 1, size + 2), np.int64)
    node, payload, continued = tables[0], tables[1], tables[2]
    root = payload_of(trie, level_at(trie, 0), 0)
    for cell in range(u(size + 2)):
        node[0, cell], payload[0, cell], continued[1, cell] = 0, root, cell + u(1)
    rows = np.empty((5, max(size + 2, order + 1)), np.int64)
    return Matches(
        node=node,
        payload=payload,
        length=rows[0],
        word=rows[1],
        position=rows[2],
        found=rows[3],
        continued=continued,
        continued_sizes=rows[4],
        searches=new_searches(size),
    )


@helper
def _read_payloads(trie: Trie, rule: Rule, n: int, matches: Matches, found: int) -> None:
    """Read the n-grams that were found, and start loading the statistics that smoothing needs."""
    level, nodes, payloads = level_at(trie, n), matches.node[n], matches.payload[n]
    # An n-gram is read in its own order's view, and then as a context in the next order's.
    own_view, next_view = view_at(rule, n), view_at(rule, min(n + 1, rule.order))
    for cell in matches.found[:found]:
        payload = payloads[u(cell)] = payload_of(trie, level, nodes[u(cell)])
        prefetch(trie.statistics, statistics_index(level, payload, own_view))
        prefetch(trie.statistics, statistics_index(level, payload, next_view))
        if is_listed(payload):
            matches.length[u(cell)] = n


@helper
def _queue_searches(trie: Trie, rule: Rule, n: int, matches: Matches, found: int) -> None:
    """Queue a search for the next token of each n-gram that was found."""
    level, nodes, continued = level_at(trie, n), matches.node[n], matches.continued[n + 1]
    # The longer n-gram can only be there if its suffix is, which was looked for a step ago.
    least_suffix = 0 if rule.has_every_suffix else MISSING
    contexts = 0
    for cell in matches.found[:found]:
        following = continued[u(contexts)] = u(cell + 1)
        if matches.position[following] >= n:
            contexts += 1
            start, stop = children_of(trie, level, nodes[u(cell)])
            has_suffix = nodes[following] >= least_suffix
            add_search(
                matches.searches, following, start, stop, matches.word[following], has_suffix
            )
    matches.continued_sizes[n + 1] = contexts


@in_place_kernel
def match_block(trie: Trie, rule: Rule, ids: Ids, positions: Bytes, matches: Matches) -> None:
    """Fill `matches` with the n-grams that lie wholly inside `ids`."""
    size = matches.continued_sizes[1] = len(ids)
    level = level_at(trie, 1)
    for token in range(u(size)):
        prefetch_link(trie, level, ids[token])
    for n in range(1, rule.order + 1):
        nodes, payloads = matches.node[n], matches.payload[n]
        for cell in range(u(size + 2)):
            nodes[cell], payloads[cell] = MISSING, 0
    nodes = matches.node[1]
    for token in range(u(size)):
        cell = token + u(1)
        nodes[cell] = matches.word[cell] = ids[token]
        matches.length[cell] = 1
    for token in range(u(size)):
        matches.position[token + u(1)], matches.found[token] = positions[token], token + u(1)
    matches.position[size + 1] = 0
    found = size
    for n in range(1, rule.order):
        _read_payloads(trie, rule, n, matches, found)
        _queue_searches(trie, rule, n, matches, found)
        found = find_children(trie, n + 1, matches.searches, matches.node[n + 1], matches.found)
    _read_payloads(trie, rule, rule.order, matches, found)
