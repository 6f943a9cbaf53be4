"""What the caches remember: a row for each token of the document, with a column for each cache.

A row links each n-gram that ends there to its previous row, and holds its count and its context's
totals as they stood after that token. Rows are only ever appended, so forgetting the end of a
document is cheaper than reading it was.
"""

import secrets
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Floats, Integers, helper, in_place_kernel
from ngramd.machine import prefetch, u

# A cache counts words after a context of 0 to 3 words, or after the last word but one. RECENT
# counts what UNIGRAM does but fades sooner, so it needs no hash table of its own.
UNIGRAM, BIGRAM, TRIGRAM, FOURGRAM, SKIP, RECENT = range(6)
CACHES, HASHED_CACHES = 6, 5

# The first rows stay empty, so that "no previous row", and the rows just after it, count nothing.
NO_ROW, FIRST_ROW = 0, 3
MAX_ROWS = FIRST_ROW + (1 << 14)

_SLOT_BITS = 16
_ODD_1, _ODD_2 = -0x61C8864680B583EB, 0x2545F4914F6CDD1D
_SALT = secrets.randbits(63) | 1  # keeps anyone from writing a text whose n-grams all collide

LINK = np.dtype(
    [
        ("key", "i8"),  # a hash of the n-gram
        ("slot", "u2"),  # the key's place in the hash table
        ("previous", "u2"),  # the last row with the same n-gram
        ("predicted", "u2"),  # the same, but with <unk> in place of a word's first use
        ("context", "u2"),  # the last row with the same context
    ],
    align=True,
)
COUNTS = np.dtype(
    [
        ("count", "f8"),  # the sum of the weights of the n-gram's occurrences
        ("total", "f8"),  # that sum over all the words after its context
        ("types", "u2"),  # the number of different words after the context
        ("tokens", "u2"),  # and of all words after it
        ("trust", "f4"),  # what the document has so far added to this cache's gate
    ],
    align=True,
)


class Rows(NamedTuple):
    """A word is its id or, if the model lacks it, a negative hash of its text."""

    links: NDArray[np.void]
    counts: NDArray[np.void]
    slots: NDArray[np.uint16]  # for each cache, a hash table of each n-gram's last row
    salt: int
    words: Integers
    static: Floats  # the word's probability in the model alone
    lengths: Bytes  # of the n-gram that matched there


def new_rows() -> Rows:
    """Memory is touched only as rows are written."""
    rows = Rows(
        links=np.empty(MAX_ROWS * CACHES, LINK),
        counts=np.empty(MAX_ROWS * CACHES, COUNTS),
        slots=np.zeros((HASHED_CACHES, 1 << _SLOT_BITS), np.uint16),
        salt=_SALT,
        words=np.empty(MAX_ROWS, np.int64),
        static=np.empty(MAX_ROWS),
        lengths=np.empty(MAX_ROWS, np.uint8),
    )
    rows.links[: FIRST_ROW * CACHES] = rows.counts[: FIRST_ROW * CACHES] = 0
    rows.static[:FIRST_ROW] = rows.lengths[:FIRST_ROW] = 1
    return rows


@helper
def link_at(rows: Rows, row: int, cache: int) -> Any:
    return rows.links[u(row * CACHES + cache)]


@helper
def counts_at(rows: Rows, row: int, cache: int) -> Any:
    return rows.counts[u(row * CACHES + cache)]


@helper
def _link(rows: Rows, row: int, cache: int, key: int, context: int) -> None:
    slot = u(key * rows.salt) >> u(64 - _SLOT_BITS)
    previous = rows.slots[cache, slot]
    link_at(rows, NO_ROW, cache).key = key  # An empty slot then ends the search as a match does.
    while link_at(rows, previous, cache).key != key:
        slot = slot + u(1) & u((1 << _SLOT_BITS) - 1)
        previous = rows.slots[cache, slot]
    link = link_at(rows, row, cache)
    link.key, link.slot, link.previous, link.context = key, slot, previous, context
    prefetch(rows.counts, previous * CACHES + cache)
    prefetch(rows.counts, context * CACHES + cache)


@helper
def _extend(rows: Rows, row: int, cache: int, key: int, shorter: int, distance: int) -> None:
    """Link the n-gram whose context is the `shorter` cache's n-gram, `distance` rows back."""
    context = link_at(rows, row - distance, shorter)
    _link(rows, row, cache, context.key * _ODD_2 + key, context.previous + distance)


@helper
def _link_ngrams(rows: Rows, row: int, word: int) -> None:
    key = (word + 1) * _ODD_1
    key ^= key >> 29
    _link(rows, row, UNIGRAM, key, row - 1)
    _extend(rows, row, BIGRAM, key, UNIGRAM, 1)
    _extend(rows, row, TRIGRAM, key, BIGRAM, 1)
    _extend(rows, row, FOURGRAM, key, TRIGRAM, 1)
    _extend(rows, row, SKIP, key, UNIGRAM, 2)
    recent = link_at(rows, row, RECENT)
    recent.previous, recent.context = link_at(rows, row, UNIGRAM).previous, row - 1


@helper
def link_row(rows: Rows, row: int, word: int, unk: int) -> bool:
    """Link each n-gram that ends with `word` at `row`. True if only the document knows the word."""
    _link_ngrams(rows, row, word)
    is_new = word < 0 and link_at(rows, row, UNIGRAM).previous == NO_ROW
    if is_new:  # It is predicted as <unk>, and remembered as itself.
        _link_ngrams(rows, row, unk)
    for cache in range(CACHES):
        link_at(rows, row, cache).predicted = link_at(rows, row, cache).previous
    if is_new:
        _link_ngrams(rows, row, word)
    return word < 0 and not is_new


@helper
def keep_row(rows: Rows, row: int) -> None:
    """Let later rows find this one."""
    for cache in range(HASHED_CACHES):
        rows.slots[cache, link_at(rows, row, cache).slot] = row


@in_place_kernel
def forget_rows(rows: Rows, first: int, end: int) -> None:
    """Undo `keep_row` for the last rows."""
    for row in range(end - 1, first - 1, -1):
        for cache in range(HASHED_CACHES):
            link = link_at(rows, row, cache)
            rows.slots[cache, link.slot] = link.previous
