"""Listing a model's n-grams from the commonest down, in memory that does not grow with the model.

The counts are cut into bands, and one pass over the trie finds the n-grams of each band. A band is
either small enough to sort, or holds a single count and needs no sorting.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ngramd.arguments import WholeNumber
from ngramd.errors import InvalidInput
from ngramd.jit import Integers
from ngramd.store.contents import ARPA, Contents
from ngramd.store.trie import RAW, Trie, read_links, read_ngrams
from ngramd.store.word_table import WORD_END, gather_words
from ngramd.text.counts import escape_spaces

_TOP = WholeNumber("top", None, "How many rows.", least=1)
_BAND_NGRAMS = 1 << 21
_BLOCK = 1 << 17


def commonest_ngrams(
    contents: Contents, order: int | None, top: int | None
) -> Iterator[tuple[str, int]]:
    """Each n-gram, with spaces between its tokens, and its count. Ties go by length, then bytes."""
    orders = _orders(contents, order, top)
    bands = _bands(contents.trie, orders, min(top or _BAND_NGRAMS, _BAND_NGRAMS))
    blocks = (block for band in bands for block in _sorted_band(contents.trie, orders, *band))
    rows = chain.from_iterable(_spelt(contents, block) for block in blocks)
    return islice(rows, top and min(top, sys.maxsize))


def counts_of_counts(
    contents: Contents, order: int | None, top: int | None
) -> Iterator[tuple[int, int, int]]:
    """An order, a count, and how many n-grams had it before any pruning. Low counts come first."""
    return (
        (n, count, ngrams)
        for n in _orders(contents, order, top)
        for count, ngrams in np.column_stack(contents.counts_of_counts(n, RAW))[:top].tolist()
    )


def _orders(contents: Contents, order: int | None, top: int | None) -> range:
    if contents.header.source == ARPA:
        raise InvalidInput("An imported model has no counts. `ngramd export` lists its n-grams.")
    if top is not None:
        _TOP.check(top)
    if order is None:
        return range(1, contents.header.order + 1)
    order = WholeNumber("order", None, "", least=1, most=contents.header.order).check(order)
    return range(order, order + 1)


def _blocks(trie: Trie, orders: range) -> Iterator[tuple[int, Integers, Integers]]:
    """An order, some of its nodes, and their counts."""
    for n in orders:
        level = trie.levels[n]
        class_counts = trie.statistics["count"][level["classes"] + RAW :: 2]
        for first in range(0, level["nodes"], _BLOCK):
            nodes = np.arange(first, min(first + _BLOCK, level["nodes"]))
            yield n, nodes, class_counts[read_links(trie, n, nodes)[0]].astype(np.int64)


def _bands(trie: Trie, orders: range, most_ngrams: int) -> Iterator[tuple[int, int]]:
    """The lowest and the highest count of each band, from the highest band down."""
    frequencies: Counter[int] = Counter()
    for _, _, counts in _blocks(trie, orders):
        frequencies.update(dict(np.column_stack(np.unique_counts(counts[counts > 0])).tolist()))
    low = high = ngrams = 0
    for count in sorted(frequencies, reverse=True):
        if ngrams and ngrams + frequencies[count] > most_ngrams:
            yield low, high
            ngrams = 0
        low, high = count, high if ngrams else count
        ngrams += frequencies[count]
    if ngrams:
        yield low, high


def _sorted_band(trie: Trie, orders: range, low: int, high: int) -> Iterator[Integers]:
    """Blocks of rows, each of an order, a node and its count."""

    def found() -> Iterator[Integers]:
        for n, nodes, counts in _blocks(trie, orders):
            inside = np.flatnonzero((low <= counts) & (counts <= high))
            yield np.column_stack([np.full(len(inside), n), nodes[inside], counts[inside]])

    if low == high:
        return found()
    rows = np.concatenate(list(found()))
    ranking = np.argsort(-rows[:, 2], kind="stable")
    return (rows[ranking[first : first + _BLOCK]] for first in range(0, len(rows), _BLOCK))


def _spelt(contents: Contents, rows: Integers) -> Iterator[tuple[str, int]]:
    orders, nodes, counts = rows.T
    ngrams = np.empty(len(rows), object)
    for n in np.unique(orders).tolist():
        places = np.flatnonzero(orders == n)
        places = places[np.argsort(nodes[places])]
        ids = read_ngrams(contents.trie, n, nodes[places]).ravel()
        words = escape_spaces(gather_words(contents.vocabulary.table, ids).tobytes())
        text = np.frombuffer(bytearray(words), np.uint8)
        ends = np.flatnonzero(text == WORD_END[0])
        text[ends], text[ends[n - 1 :: n]] = b" \n"
        ngrams[places] = text.tobytes().decode().split("\n")[:-1]
    return zip(ngrams.tolist(), counts.tolist(), strict=True)
