"""How many n-grams have each count, from which discounts are estimated.

Count files can hold millions of different counts, so the tallies are arrays on disk. A tally has a
row of key and frequency, and a key packs the order, the view and the count, which sort in turn.
"""

from collections.abc import Iterable

import numpy as np

from ngramd.jit import Ids, Integers
from ngramd.store.trie import CONTINUATION, MAX_COUNT, RAW
from ngramd.training.classes import as_statistics

_VIEWS = 2
_KEYS_PER_VIEW = 2 * MAX_COUNT


def tally_classes(cells: Integers, orders: Ids, uses: Integers) -> Integers:
    """The tally of statistics classes, given each one's order and how many n-grams have it."""
    tallies = []
    for view in (RAW, CONTINUATION):
        counts = as_statistics(cells)[:, view]["count"].astype(np.int64)
        keys = (orders.astype(np.int64) * _VIEWS + view) * _KEYS_PER_VIEW + counts
        # Only Good-Turing looks past small counts, and only at raw ones.
        wanted = (counts > 0) & ((counts <= 4) | (view == RAW))
        tallies.append(np.column_stack([keys[wanted], uses[wanted]]))
    return _merged(tallies)


def sum_tallies(tallies: Iterable[Integers]) -> Integers:
    """Rows of order, view, count and the number of n-grams that have it."""
    held, rows = [np.empty((0, 2), np.int64)], 0
    for tally in tallies:
        held.append(tally)
        rows += len(tally)
        if rows > len(held[0]):  # merging only once the rows have doubled keeps the time linear
            held, rows = [_merged(held)], 0
    keys, frequencies = _merged(held).T
    order_and_view, counts = np.divmod(keys, _KEYS_PER_VIEW)
    return np.column_stack([*np.divmod(order_and_view, _VIEWS), counts, frequencies])


def _merged(tallies: list[Integers]) -> Integers:
    keys, frequencies = np.concatenate(tallies).T
    distinct, places = np.unique(keys, return_inverse=True)
    return np.column_stack([distinct, np.bincount(places, frequencies).astype(np.int64)])
