"""The trie's layout, and reading one node of it.

Level n holds the n-grams, sorted by parent and then by word, so a node's children are one range
of the next level. Level 0 is the root. At level 1 a node's number is its word's id.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel
from ngramd.machine import (
    LANES,
    bits_of_float,
    float_from_bits,
    load_constant,
    load_int64,
    prefetch,
    u,
)

MAX_ORDER = 12
MAX_WORDS = 1 << 28
MAX_NODES = 1 << 40  # in one level
MAX_CLASSES = 1 << 32  # in one level
MAX_COUNT = 1 << 53  # float64 is exact up to here
MISSING = -1

# Tier 0 of a level is its nodes. An entry of tier t stands for LANES entries of tier t - 1.
TIER_BITS = LANES.bit_length() - 1
TIERS = 8

# Each statistics class has two views: of plain counts, and of Kneser-Ney's continuation counts.
RAW, CONTINUATION = 0, 1

STATISTICS = np.dtype(
    [
        ("count", "f8"),  # c(g), of the node's own n-gram g
        ("total", "f8"),  # the sum of c(g w) over w, before any pruning
        ("lost", "f8"),  # the part of `total` that no child carries
        ("types", "f8"),  # the number of children with a count
        *[(f"n{count}", "f8" if count < 3 else "u4") for count in range(1, 6)],  # ... of 1 to 5
        ("unused", "u4"),  # fills the cache line
    ]
)
Statistics = Any  # a record of STATISTICS


class Level(NamedTuple):
    nodes: int
    words: int  # where the level starts in Trie.words
    links: int  # in Trie.links
    classes: int  # in Trie.statistics
    payload_bytes: int
    payload_mask: int
    child_mask: int
    link_bytes: int


# A level in the file: those fields, and where each of its tiers above 0 starts in Trie.samples.
LEVEL = np.dtype([*((name, "i8") for name in Level._fields), ("tiers", "i8", (TIERS,))])

_LOW_HALF = 0xFFFFFFFF

# The stored payload of a context that an ARPA file leaves out: no probability, and a backoff of 1.
IMPLIED_CONTEXT = int(np.float64(1).view(np.int64))


class Trie(NamedTuple):
    """A model's arrays.

    A link is a node's payload and then its first child, each as wide as its level needs. The
    payload is a statistics class or, in an ARPA model, a probability and a backoff weight.
    Payload 0 is always that of an n-gram that was never seen.
    """

    levels: NDArray[np.void]
    words: Ids  # each node's last word
    links: Bytes  # each level has one more, which ends its last node's children
    statistics: NDArray[np.void]  # a class's two views side by side; empty in an ARPA model
    samples: Ids  # the first word under each tier entry
    peaks: NDArray[np.uint16]  # for each tier entry and view, the largest value under it
    normalisers: Floats  # two for each wide node, at the tier 1 entry of its first child


@helper
def level_at(trie: Trie, n: int) -> Level:
    """trie.levels[n] as plain numbers, which a loop need not read again at every turn."""
    levels = trie.levels
    return Level(
        load_constant(levels, n, 0),
        load_constant(levels, n, 1),
        load_constant(levels, n, 2),
        load_constant(levels, n, 3),
        load_constant(levels, n, 4),
        load_constant(levels, n, 5),
        load_constant(levels, n, 6),
        load_constant(levels, n, 7),
    )


@helper
def payload_of(trie: Trie, level: Level, node: int) -> int:
    return int(load_int64(trie.links, level.links + node * level.link_bytes) & level.payload_mask)


@helper
def first_child(trie: Trie, level: Level, node: int) -> int:
    at = level.links + node * level.link_bytes + level.payload_bytes
    return int(load_int64(trie.links, at) & level.child_mask)


@helper
def children_of(trie: Trie, level: Level, node: int) -> tuple[int, int]:
    """Where a node's children start and stop in the next level."""
    at = level.links + level.payload_bytes + node * level.link_bytes
    start, stop = load_int64(trie.links, at), load_int64(trie.links, at + level.link_bytes)
    return start & level.child_mask, stop & level.child_mask


@helper
def prefetch_link(trie: Trie, level: Level, node: int) -> None:
    at = level.links + node * level.link_bytes
    prefetch(trie.links, at)
    prefetch(trie.links, at + level.link_bytes + level.payload_bytes + 7)


@helper
def statistics_index(level: Level, payload: int, view: int) -> int:
    return int(level.classes + 2 * payload + view)


@helper
def statistics_of(trie: Trie, level: Level, payload: int, view: int) -> Statistics:
    return trie.statistics[u(statistics_index(level, payload, view))]


@helper
def raw_statistics(trie: Trie, n: int, node: int) -> Statistics:
    level = level_at(trie, n)
    return statistics_of(trie, level, payload_of(trie, level, node), RAW)


@helper
def is_listed(payload: int) -> bool:
    """False for a missing n-gram, and for one that an ARPA file only implies as a context."""
    return payload & _LOW_HALF != 0


@helper
def stored_payload(probability: float, backoff: float) -> int:
    """Pack the upper halves of two float64s: ARPA's precision, and no logarithm to undo."""
    half = 1 << 31
    return int(
        (bits_of_float(probability) + half) >> 32 | (bits_of_float(backoff) + half) >> 32 << 32
    )


@helper
def stored_probability(payload: int) -> float:
    return float(float_from_bits(payload << 32))


@helper
def stored_backoff(payload: int) -> float:
    return float(float_from_bits(payload & ~_LOW_HALF))


@helper
def value_of(trie: Trie, level: Level, payload: int, view: int) -> float:
    """What ranks a node among its siblings: its count, or its stored probability."""
    if len(trie.statistics) == 0:
        return stored_probability(payload)
    return float(statistics_of(trie, level, payload, view).count)


@helper
def peak_of(value: float) -> int:
    """A value rounded up to 16 bits that sort as it does: 8 of exponent and 8 of fraction."""
    bits = (bits_of_float(value) + (1 << 44) - 1 >> 44) - (896 << 8)
    return int(min(max(bits, int(value > 0)), 0xFFFF))


@helper
def peak_value(peak: int) -> float:
    return float(float_from_bits(peak + (896 << 8) << 44)) if peak else 0.0


@kernel
def read_links(trie: Trie, order: int, nodes: Integers) -> tuple[Integers, Integers]:
    """The payload and the first child of each of a level's `nodes`."""
    level = level_at(trie, order)
    payloads, children = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64)
    for index, node in enumerate(nodes):
        payloads[index] = payload_of(trie, level, node)
        children[index] = first_child(trie, level, node)
    return payloads, children


def read_statistics(trie: Trie, order: int, nodes: Integers) -> NDArray[np.void]:
    """The raw statistics of each of a level's `nodes`, which may be MISSING."""
    payloads = np.where(nodes == MISSING, 0, read_links(trie, order, np.maximum(nodes, 0))[0])
    rows: Integers = trie.levels["classes"][order] + 2 * payloads + RAW
    return trie.statistics.take(rows)


@helper
def _parent(trie: Trie, level: Level, child: int, earliest: int) -> int:
    """The node of `level`, from `earliest` on, that has this child. Near ones are found sooner."""
    low, step = earliest, 1
    while low + step < level.nodes and first_child(trie, level, low + step) <= child:
        low += step
        step *= 2
    while step > 1:
        step //= 2
        if low + step < level.nodes and first_child(trie, level, low + step) <= child:
            low += step
    return low


@kernel
def read_ngrams(trie: Trie, order: int, nodes: Integers) -> Ids:
    """The word ids, a row each, of a level's `nodes`, which must be in ascending order."""
    ngrams = np.empty((len(nodes), order), np.int32)
    ancestors = np.zeros(order + 1, np.int64)
    for row, node in enumerate(nodes):
        for n in range(order, 0, -1):
            ngrams[row, n - 1] = trie.words[trie.levels[n].words + node]
            node = ancestors[n - 1] = _parent(trie, level_at(trie, n - 1), node, ancestors[n - 1])
    return ngrams
