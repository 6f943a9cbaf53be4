"""Completing a prefix that may hold a slip.

The vocabulary is sorted, so the words with a prefix are a range of ids, and each letter narrows
it. That finds every prefix that some word has and that is one edit from the typed one. The error
model then says how likely each of those edits is.
"""

import numpy as np

from ngramd.jit import Bytes, Floats, Integers, helper, kernel
from ngramd.query.prefixes import Completion, exact_completions
from ngramd.spelling.error_model.edit_costs import ErrorModel, cheapest_edits
from ngramd.spelling.lexicon.letters import LONGEST_WORD, Spellings, spell, with_edges
from ngramd.store.vocabulary import Vocabulary
from ngramd.store.word_table import WordTable

# The error model's costs are for a word that has an error, which most prefixes do not.
SLIP_COST = 1.0

_SHORTEST_PREFIX = 2  # a single letter is one edit from the start of every word
_MOST_PREFIXES = 500
_MOST_COST = 10.0

Found = tuple[int, int, int]  # the first and the end of a range of ids, and the prefix's bytes


def fuzzy_completions(errors: ErrorModel, vocabulary: Vocabulary, prefix: str) -> list[Completion]:
    """The completions of the prefix itself, and of those that are one slip from it."""
    exact = exact_completions(vocabulary, prefix)
    if not _SHORTEST_PREFIX <= len(prefix) <= LONGEST_WORD or "\n" in prefix:
        return exact
    edges = np.cumsum([0, *(len(letter.encode()) for letter in prefix)])
    typed, every_word = np.frombuffer(prefix.encode(), np.uint8), (0, len(vocabulary), 0)
    rows = _near_prefixes(vocabulary.table, every_word, typed, edges)
    ranges = {
        vocabulary.word(first).encode()[:size].decode(): range(first, end)
        for first, end, size in rows.tolist()
    }
    near = [meant for meant in ranges if meant != prefix and "\n" not in meant]
    costs = _costs(errors, spell([*near, prefix])).tolist()
    return exact + [
        Completion(ranges[meant], 10 ** -(SLIP_COST + cost))
        for cost, meant in sorted(zip(costs, near, strict=True))[:_MOST_PREFIXES]
    ]


@helper
def _first_above(table: WordTable, first: int, end: int, depth: int, byte: int) -> int:
    """The first of some words with `depth` bytes in common whose next byte is above `byte`."""
    while first < end:
        middle = first + end >> 1
        at = table.offsets[middle] + depth
        if at + 1 < table.offsets[middle + 1] and table.text[at] > byte:
            end = middle
        else:
            first = middle + 1
    return first


@kernel
def _narrow(table: WordTable, found: Found, text: Bytes, start: int, stop: int) -> Found:
    """Those of the words found whose prefix goes on with text[start:stop]."""
    first, end, depth = found
    for at in range(start, stop):
        first = _first_above(table, first, end, depth, text[at] - 1)
        end = _first_above(table, first, end, depth, text[at])
        depth += 1
    return first, end, depth


@kernel
def _near_prefixes(table: WordTable, shared: Found, typed: Bytes, edges: Integers) -> Integers:
    """A Found for each edit that leads to a word. Letter i is typed[edges[i] : edges[i + 1]].

    `shared` has the words that agree with the letters before the edit, so at first all of them.
    """
    size, near = len(typed), []
    for letter in range(len(edges) - 1):
        start, after = edges[letter], edges[letter + 1]
        near.append(_narrow(table, shared, typed, after, size))  # the letter is a stray one
        if letter + 2 < len(edges):  # it was swapped with the next
            swapped = _narrow(table, shared, typed, after, edges[letter + 2])
            swapped = _narrow(table, swapped, typed, start, after)
            near.append(_narrow(table, swapped, typed, edges[letter + 2], size))
        first, end, depth = shared
        first = _first_above(table, first, end, depth, -1)
        while first < end:  # for each letter that any word has here
            at = table.offsets[first] + depth
            lead = table.text[at]
            width = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
            meant = _narrow(table, (first, end, depth), table.text, at, at + width)
            near.append(_narrow(table, meant, typed, start, size))  # it was left out
            near.append(_narrow(table, meant, typed, after, size))  # it was mistyped
            first = meant[1]
        shared = _narrow(table, shared, typed, start, after)
    rows, count = np.empty((len(near), 3), np.int64), 0
    for first, end, depth in near:
        rows[count, 0], rows[count, 1], rows[count, 2] = first, end, depth
        count += first < end
    return rows[:count]


@kernel
def _costs(errors: ErrorModel, prefixes: Spellings) -> Floats:
    """The cost of typing the last of the prefixes for each other. None has its closing edge."""
    costs, grid = np.empty(len(prefixes.starts) - 2), np.empty((LONGEST_WORD + 4, LONGEST_WORD + 4))
    typed = with_edges(prefixes, len(costs))[:-1]
    for index in range(len(costs)):
        meant = with_edges(prefixes, index)[:-1]
        costs[index] = cheapest_edits(errors, meant, typed, _MOST_COST, grid)
    return costs
