"""Where each level lies in the trie's arrays, which follows from the levels' sizes alone."""

import numpy as np
from numpy.typing import NDArray

from ngramd.machine import LANES
from ngramd.store.trie import LEVEL, STATISTICS, TIER_BITS, TIERS

LINK_PADDING = 16  # links are read and written eight bytes at a time

_STORED_PAYLOAD_BYTES = 8


def tier_count(words: int) -> int:
    """Enough tiers above 0 for a node that has every word as a child."""
    return max(((words - 1).bit_length() - 1) // TIER_BITS, 1)


def tier_size(nodes: int, tier: int) -> int:
    return -(-nodes >> TIER_BITS * tier)


def lay_out(nodes: list[int], classes: list[int] | None) -> tuple[NDArray[np.void], dict[str, int]]:
    """The levels, and the bytes of the trie's other arrays. An ARPA model has no `classes`."""
    levels = np.zeros(len(nodes), LEVEL)
    words = links = statistics = samples = 0
    for n, size in enumerate(nodes):
        payload = _width(classes[n] - 1) if classes else _STORED_PAYLOAD_BYTES
        child = _width(nodes[n + 1]) if n + 1 < len(nodes) else 0
        tiers = [0] * TIERS
        for tier in range(1, tier_count(nodes[1]) + 1):
            tiers[tier], samples = samples, samples + LANES * tier_size(size, tier + 1)
        masks = _mask(payload), _mask(child)
        levels[n] = size, words, links, statistics, payload, *masks, payload + child, tiers
        words += LANES * tier_size(size, 1)
        links += (size + 1) * (payload + child)
        statistics += 2 * classes[n] if classes else 0
    return levels, {
        "words": 4 * (words + LANES),
        "links": links + LINK_PADDING,
        "statistics": STATISTICS.itemsize * statistics,
        "samples": 4 * (samples + LANES + 1),
        "peaks": 4 * samples,
        "normalisers": 16 * samples if classes else 0,
    }


def _width(largest: int) -> int:
    return max((largest.bit_length() + 7) // 8, 1)


def _mask(width: int) -> int:
    return (1 << 8 * width) - 1 if width < 8 else -1
