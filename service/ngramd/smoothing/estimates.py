"""Default discounts and weights, estimated from counts of counts.

An estimate is None when the counts of counts are missing or give a value out of range.
"""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramd.jit import Integers
from ngramd.smoothing.formulas import KATZ_LIMIT

FALLBACK_DISCOUNT = 0.5
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

_SIGNIFICANCE = 1.96
_TABULATED_COUNTS = 256
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class CountsOfCounts:
    """n[r] is the number of n-grams seen r times. The arrays stay in the model's file."""

    counts: Integers  # ascending
    frequencies: Integers

    def __getitem__(self, r: int) -> int:
        at = bisect.bisect_left(self.counts, r)
        return int(self.frequencies[at]) if at < len(self.counts) and self.counts[at] == r else 0


def absolute_discount(n: CountsOfCounts) -> float | None:
    """n1 / (n1 + 2 n2), after Ney, Essen and Kneser (1994)."""
    return n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else None


def modified_discounts(n: CountsOfCounts) -> list[float] | None:
    """D(r) = r - (r + 1) Y n[r + 1] / n[r] for r = 1, 2, 3, with Y the absolute discount."""
    y = absolute_discount(n)
    if y is None or not n[3]:
        return None
    discounts = [r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3)]
    return discounts if min(discounts) > 0 else None


def katz_discounts(n: CountsOfCounts) -> list[float] | None:
    """What Katz subtracts from counts of 1 to 5, so that they free n1 between them."""
    if not all(n[r] for r in range(1, KATZ_LIMIT + 2)):
        return None
    reliable = (KATZ_LIMIT + 1) * n[KATZ_LIMIT + 1] / n[1]
    if reliable >= 1:
        return None
    turing = {r: (r + 1) * n[r + 1] / n[r] for r in range(1, KATZ_LIMIT + 1)}
    discounts = [(r - adjusted) / (1 - reliable) for r, adjusted in turing.items()]
    return discounts if all(0 <= d < r for r, d in enumerate(discounts, 1)) else None


def good_turing_discounts(n: CountsOfCounts) -> list[float] | None:
    """The exponent of the smoothed r*, and then r - r* for r = 1, 2, ... (Gale and Sampson).

    Turing's r* serves until it no longer differs significantly from the smoothed one.
    """
    if not n[1] or len(n.counts) < 2:
        return None
    table = [_zipf_slope(n) + 1]
    smoothed_from_here = False
    while not smoothed_from_here or len(table) < _TABULATED_COUNTS:
        r = len(table)
        adjusted = r * (1 + 1 / r) ** table[0]
        smoothed_from_here = smoothed_from_here or not n[r + 1]
        if not smoothed_from_here:
            ratio = n[r + 1] / n[r]
            deviation = (r + 1) * math.sqrt(ratio / n[r] * (1 + ratio))
            smoothed_from_here = abs((r + 1) * ratio - adjusted) <= _SIGNIFICANCE * deviation
            adjusted = adjusted if smoothed_from_here else (r + 1) * ratio
        table.append(r - adjusted)
    in_range = table[0] < -1e-9 and all(0 < table[r] < r for r in range(1, len(table)))
    return table if in_range else None


def _zipf_slope(n: CountsOfCounts) -> float:
    """The slope of log n[r] on log r, with each n[r] spread over the gap around r."""
    counts = n.counts.astype(np.float64)
    before = np.concatenate([[0], counts[:-1]])
    after = np.concatenate([counts[1:], [2 * counts[-1] - before[-1]]])
    x, y = np.log(counts), np.log(2 * n.frequencies / (after - before))
    x -= x.mean()
    return float((x * y).sum() / (x * x).sum())


def interpolation_weights(by_order: Sequence[CountsOfCounts]) -> list[float]:
    """Highest order first: the share of tokens whose longest match has each length.

    A token that is left out of the counts is still matched unless its n-gram occurred once.
    """
    matched = [1.0]
    for n in by_order:
        tokens = int(n.counts @ n.frequencies)
        matched.append(min(1 - n[1] / tokens, matched[-1]) if tokens else 0.0)
    shares = np.maximum(-np.diff([*matched, 0.0]), _LEAST_WEIGHT)
    return [float(weight) for weight in shares[::-1] / shares.sum()]
