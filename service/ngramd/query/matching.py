"""Finding every n-gram of a block of tokens, one order at a time."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Ids, Integers, helper, kernel
from ngramd.machine import prefetch, u
from ngramd.smoothing.rule import Rule, view_at
from ngramd.store.search import Searches, find_children, new_searches, set_search
from ngramd.store.trie import (
    MISSING,
    Trie,
    first_child,
    is_listed,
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
    history: Integers  # cell i + 1: the number of tokens before it in its sentence
    found: Integers  # working space: the cells of one order that hold a node
    searches: Searches


@kernel
def new_matches(trie: Trie, order: int, size: int) -> Matches:
    """Room for blocks of `size` tokens."""
    node = np.empty((order + 1, size + 2), np.int64)
    payload = np.empty((order + 1, size + 2), np.int64)
    for cell in range(size + 2):
        node[0, cell], payload[0, cell] = 0, payload_of(trie, trie.levels[0], 0)
    rows = np.empty((4, size + 2), np.int64)
    return Matches(node, payload, rows[0], rows[1], rows[2], rows[3], new_searches(size))


@helper
def _read_payloads(trie: Trie, rule: Rule, n: int, matches: Matches, found: int) -> None:
    level, nodes, payloads = trie.levels[n], matches.node[n], matches.payload[n]
    for cell in matches.found[:found]:
        payload = payloads[u(cell)] = payload_of(trie, level, nodes[u(cell)])
        prefetch(trie.statistics, statistics_index(level, payload, view_at(rule, n)))
        prefetch(trie.statistics, statistics_index(level, payload, view_at(rule, n + 1)))
        if is_listed(payload):
            matches.length[u(cell)] = n


@helper
def _extend(trie: Trie, rule: Rule, n: int, matches: Matches, found: int) -> int:
    """Look for each n-gram's next token among its children. Returns how many were there."""
    level, nodes, searches = trie.levels[n], matches.node[n], matches.searches
    count = 0
    for cell in matches.found[:found]:
        node, following = nodes[u(cell)], u(cell + 1)
        start, stop = first_child(trie, level, node), first_child(trie, level, node + 1)
        set_search(searches, count, start, stop, matches.word[following])
        searches.owner[u(count)] = following
        may_exist = (nodes[following] != MISSING) | (rule.has_every_suffix == 0)
        count += (matches.history[following] >= n) & (stop > start) & may_exist
    find_children(trie, n + 1, searches, count)
    level, nodes = trie.levels[n + 1], matches.node[n + 1]
    found = 0
    for index in range(u(count)):
        node, cell = searches.node[index], searches.owner[index]
        prefetch_link(trie, level, node)
        nodes[u(cell)] = node
        matches.found[u(found)] = cell
        found += node != MISSING
    return found


@kernel
def match_block(trie: Trie, rule: Rule, ids: Ids, history: Bytes, matches: Matches) -> None:
    """Fill `matches` with the n-grams that lie wholly inside `ids`."""
    size = len(ids)
    for n in range(1, rule.order + 1):
        nodes, payloads = matches.node[n], matches.payload[n]
        for cell in range(u(size + 2)):
            nodes[cell], payloads[cell] = MISSING, 0
    level, nodes = trie.levels[1], matches.node[1]
    for token in range(u(size)):
        cell = token + u(1)
        prefetch_link(trie, level, ids[token])
        nodes[cell] = matches.word[cell] = ids[token]
        matches.history[cell] = history[token]
        matches.length[cell] = 1
        matches.found[token] = cell
    matches.history[size + 1] = 0
    found = size
    for n in range(1, rule.order + 1):
        _read_payloads(trie, rule, n, matches, found)
        if n < rule.order:
            found = _extend(trie, rule, n, matches, found)
