"""Finding every n-gram of a block of tokens, one order at a time."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import prefetch, u
from ngramd.smoothing.rule import Rule, view_at
from ngramd.store.search import Searches, find_children, new_searches, set_search
from ngramd.store.trie import (
    MISSING,
    RAW,
    Trie,
    first_child,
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
def _prefetch_statistics(trie: Trie, n: int, matches: Matches, found: int, view: int) -> None:
    level, payloads = level_at(trie, n), matches.payload[n]
    for cell in matches.found[:found]:
        prefetch(trie.statistics, statistics_index(level, payloads[u(cell)], view))


@helper
def _read_payloads(trie: Trie, rule: Rule, n: int, matches: Matches, found: int) -> None:
    """Read the n-grams that were found, and start loading the statistics that smoothing needs."""
    level, nodes, payloads = level_at(trie, n), matches.node[n], matches.payload[n]
    for cell in matches.found[:found]:
        payloads[u(cell)] = payload_of(trie, level, nodes[u(cell)])
        if is_listed(payloads[u(cell)]):
            matches.length[u(cell)] = n
    _prefetch_statistics(trie, n, matches, found, view_at(rule, n))
    if n + 1 == rule.order and view_at(rule, n) != RAW:  # as contexts of the top order
        _prefetch_statistics(trie, n, matches, found, RAW)


@helper
def _prepare_searches(trie: Trie, rule: Rule, n: int, matches: Matches, found: int) -> int:
    """Set a search for the next token of each n-gram that was found. Returns their number."""
    level, nodes, searches = level_at(trie, n), matches.node[n], matches.searches
    continued = matches.continued[n + 1]
    # The longer n-gram can only be there if its suffix is, which was looked for a step ago.
    least_suffix = 0 if rule.has_every_suffix else MISSING
    count = contexts = 0
    for cell in matches.found[:found]:
        node, following = nodes[u(cell)], u(cell + 1)
        start, stop = first_child(trie, level, node), first_child(trie, level, node + 1)
        set_search(searches, count, start, stop, matches.word[following])
        searches.owner[u(count)] = continued[u(contexts)] = following
        goes_on = matches.position[following] >= n
        contexts += goes_on
        count += goes_on & (nodes[following] >= least_suffix)
    matches.continued_sizes[n + 1] = contexts
    return count


@helper
def _collect(trie: Trie, n: int, matches: Matches, count: int) -> int:
    """Note the n-grams that the searches found. Returns their number."""
    level, nodes, searches = level_at(trie, n), matches.node[n], matches.searches
    found = 0
    for index in range(u(count)):
        node, cell = searches.node[index], searches.owner[index]
        prefetch_link(trie, level, node)
        nodes[u(cell)] = node
        matches.found[u(found)] = cell
        found += node != MISSING
    return found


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
        count = _prepare_searches(trie, rule, n, matches, found)
        find_children(trie, n + 1, matches.searches, count)
        found = _collect(trie, n + 1, matches, count)
    _read_payloads(trie, rule, rule.order, matches, found)
