"""Two ways to set some of the weights: for true probabilities, and for good decisions."""

import math

import numpy as np

from benchmarks.fitting.decisions import Decisions
from ngramd.jit import Floats, Integers

LN10 = math.log(10)
# The decisions are softened at first, so that the search does not stick at a single case.
SHARPNESSES = 1.5, 3
STEPS, STEP_SIZE, RIDGE = 150, 0.04, 4


def probabilities(scores: Floats, sizes: Integers) -> Floats:
    starts = sizes.cumsum() - sizes
    odds = 10 ** (scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    return odds / np.add.reduceat(odds, starts).repeat(sizes)


def most_likely(decisions: Decisions, values: Floats, free: list[int]) -> Floats:
    """Conditional logistic regression of the free values by Newton's method, with a weak ridge."""
    sizes, starts = decisions.sizes, decisions.sizes.cumsum() - decisions.sizes
    rows = decisions.features - decisions.features[starts].repeat(sizes, axis=0)
    values = values.copy()
    own, values[free] = values[free], 0
    fixed, rows = rows @ values.astype(rows.dtype), rows[:, free].astype(np.float64)

    def loss(own: Floats) -> float:
        chances = probabilities(fixed + rows @ own, sizes)[decisions.right]
        return own @ own / 2 - np.log(chances + 1e-300).sum()

    step = np.ones(len(free))
    while np.abs(step).max() > 3e-3:
        chances = probabilities(fixed + rows @ own, sizes)
        weighted = rows * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = LN10**2 * (weighted.T @ rows - means.T @ means) + np.eye(len(own))
        step = np.linalg.solve(curvature, LN10 * (decisions.right - chances) @ rows - own)
        before = loss(own)
        while loss(own + step) > before:
            step /= 2
        own += step
    values[free] = own
    return values


def most_useful(decisions: Decisions, gains: Floats, values: Floats, free: list[int]) -> Floats:
    """Move the free values a little, by Adam, so that the readings which win gain the most."""
    sizes, starts = decisions.sizes, decisions.sizes.cumsum() - decisions.sizes
    fixed, rows = decisions.features @ values, decisions.features[:, free].astype(np.float64)
    change, mean, square = np.zeros((3, len(free)))
    for sharpness in SHARPNESSES:
        for step in range(1, STEPS):
            chances = probabilities(sharpness * (fixed + rows @ change), sizes)
            above = gains - np.add.reduceat(chances * gains, starts).repeat(sizes)
            slope = LN10 * sharpness * (chances * above) @ rows - RIDGE * change
            mean, square = 0.8 * mean + 0.2 * slope, 0.9 * square + 0.1 * slope**2
            change += STEP_SIZE * (1 - step / STEPS) * mean / np.sqrt(square + 1e-9)
    values = values.copy()
    values[free] += change
    return values
