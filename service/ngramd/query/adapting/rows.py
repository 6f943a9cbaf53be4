"""What the caches remember: a row for each token of the document, with a cell for each cache.

A cell holds its n-gram's count and its context's totals as they stood after that token, and links
to the n-gram's previous row. Rows are only ever appended, so forgetting the end of a document is
as cheap as reading it was.
"""

import secrets
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Floats, Integers, helper, in_place_kernel
from ngramd.machine import u

# A cache counts words after a context of 0 to 3 words, or after the last word but one. RECENT
# counts what UNIGRAM does but fades sooner, so it needs no links of its own.
UNIGRAM, BIGRAM, TRIGRAM, FOURGRAM, SKIP, RECENT = range(6)
CACHES, LINKED_CACHES = 6, 5

# The first rows stay empty, so that "no previous row", and the rows just after it, count nothing.
NO_ROW, FIRST_ROW = 0, 3
MAX_ROWS = FIRST_ROW + (1 << 15)

_BUCKET_BITS = 15
_ODD_1, _ODD_2 = -0x61C8864680B583EB, 0x2545F4914F6CDD1D
_SALT = secrets.randbits(63) | 1  # keeps anyone from writing a text whose n-grams all collide

CELL = np.dtype(
    [
        ("key", "i8"),  # a hash of the n-gram
        ("count", "f8"),  # the sum of the weights of its occurrences
        ("total", "f8"),  # that sum over all the words after its context
        ("trust", "f4"),  # what the document has so far added to this cache's gate
        ("types", "u2"),  # the number of different words after the context
        ("tokens", "u2"),  # and of all words after it
        ("previous", "u2"),  # the last row with the same n-gram
        ("context", "u2"),  # the last row with the same context
        ("bucket", "u2"),  # the key's place in the hash table
        ("same_bucket", "u2"),  # the last row whose key has the same place
    ],
    align=True,
)


class Rows(NamedTuple):
    """A word is its id or, if the model lacks it, a negative hash of its text."""

    cells: NDArray[np.void]
    buckets: NDArray[np.uint16]  # for each linked cache and hash bucket, its last row
    salt: int
    words: Integers
    surprisals: Bytes  # how surprising the model alone found the word, in whole bits
    lengths: Bytes  # of the n-gram that matched there
    static: Floats  # the word's probability there


def new_rows() -> Rows:
    """Memory is touched only as rows are written."""
    rows = Rows(
        cells=np.empty(MAX_ROWS * CACHES, CELL),
        buckets=np.zeros((LINKED_CACHES, 1 << _BUCKET_BITS), np.uint16),
        salt=_SALT,
        words=np.empty(MAX_ROWS, np.int64),
        static=np.empty(MAX_ROWS),
        surprisals=np.empty(MAX_ROWS, np.uint8),
        lengths=np.empty(MAX_ROWS, np.uint8),
    )
    rows.cells[: FIRST_ROW * CACHES] = 0
    rows.cells["total"][: FIRST_ROW * CACHES] = 1e-300  # too little to add, but enough to divide by
    rows.surprisals[:FIRST_ROW] = rows.lengths[:FIRST_ROW] = 1
    return rows


@helper
def cell_at(rows: Rows, row: int, cache: int) -> np.record:
    return rows.cells[u(row * CACHES + cache)]  # type: ignore[no-any-return]


@helper
def _link(rows: Rows, row: int, cache: int, key: int, context: int) -> None:
    cell = cell_at(rows, row, cache)
    bucket = cell.bucket = u(key * rows.salt) >> u(64 - _BUCKET_BITS)
    previous = cell.same_bucket = rows.buckets[cache, bucket]
    while (previous != NO_ROW) & (cell_at(rows, previous, cache).key != key):
        previous = cell_at(rows, previous, cache).same_bucket
    cell.key, cell.previous, cell.context = key, previous, context


@helper
def _extend(rows: Rows, row: int, cache: int, key: int, shorter: int, distance: int) -> None:
    """Link the n-gram whose context is the `shorter` cache's n-gram, `distance` rows back."""
    context = cell_at(rows, row - distance, shorter)
    _link(rows, row, cache, context.key * _ODD_2 + key, context.previous + distance)


@helper
def link_row(rows: Rows, row: int, word: int) -> None:
    """Find the previous occurrence of each n-gram that ends with `word` at `row`."""
    key = (word + 1) * _ODD_1
    key ^= key >> 29
    _link(rows, row, UNIGRAM, key, row - 1)
    _extend(rows, row, BIGRAM, key, UNIGRAM, 1)
    _extend(rows, row, TRIGRAM, key, BIGRAM, 1)
    _extend(rows, row, FOURGRAM, key, TRIGRAM, 1)
    _extend(rows, row, SKIP, key, UNIGRAM, 2)
    recent = cell_at(rows, row, RECENT)
    recent.previous, recent.context = cell_at(rows, row, UNIGRAM).previous, row - 1


@helper
def keep_row(rows: Rows, row: int) -> None:
    """Let later rows find this one."""
    for cache in range(LINKED_CACHES):
        rows.buckets[cache, cell_at(rows, row, cache).bucket] = row


@in_place_kernel
def forget_rows(rows: Rows, first: int, end: int) -> None:
    """Undo `keep_row` for the last rows."""
    for row in range(end - 1, first - 1, -1):
        for cache in range(LINKED_CACHES):
            cell = cell_at(rows, row, cache)
            rows.buckets[cache, cell.bucket] = cell.same_bucket
