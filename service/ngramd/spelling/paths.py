"""What the paths kept by a lattice search say: each arc's probability, and the best path."""

import math

import numpy as np

from ngramd.jit import Flags, Floats, helper, kernel
from ngramd.spelling.lattice import BEAM_WIDTH, Lattice, Trellis

_LN10 = math.log(10)


@kernel
def arc_probabilities(lattice: Lattice, trellis: Trellis) -> Floats:
    """For each arc, the share of its sentence's probability that passes through it."""
    forward = _start_scores(lattice)
    for move in range(len(trellis.arcs)):
        target = trellis.targets[move]
        if target >= 0:
            arriving = forward[trellis.sources[move]] + trellis.weights[move]
            forward[target] = _add(forward[target], arriving)

    # Walk back from each sentence's end, dividing each state's share among the moves into it.
    shares = np.zeros(len(forward))
    for node in lattice.sentences[1:]:
        total = -np.inf
        for state in range((node - 1) * BEAM_WIDTH, node * BEAM_WIDTH):
            total = _add(total, forward[state])
        for state in range((node - 1) * BEAM_WIDTH, node * BEAM_WIDTH):
            shares[state] = math.exp(_LN10 * (forward[state] - total))
    probabilities = np.zeros(len(lattice.origins))
    for move in range(len(trellis.arcs) - 1, -1, -1):
        source, target = trellis.sources[move], trellis.targets[move]
        if target >= 0:
            arriving = forward[source] + trellis.weights[move]
            share = shares[target] * math.exp(_LN10 * (arriving - forward[target]))
            shares[source] += share
            probabilities[trellis.arcs[move]] += share
    for arc in range(len(probabilities)):
        probabilities[arc] = min(probabilities[arc], 1.0)  # rounding can pass it
    return probabilities


@kernel
def best_arcs(lattice: Lattice, trellis: Trellis) -> Flags:
    """Whether each arc is on its sentence's best path."""
    scores = _start_scores(lattice)
    best_moves = np.full(len(scores), -1)
    for move in range(len(trellis.arcs)):
        target = trellis.targets[move]
        arriving = scores[trellis.sources[move]] + trellis.weights[move]
        if target >= 0 and arriving > scores[target]:
            scores[target], best_moves[target] = arriving, move
    chosen = np.zeros(len(lattice.origins), np.bool_)
    for node in lattice.sentences[1:]:
        best = (node - 1) * BEAM_WIDTH
        for state in range(best, node * BEAM_WIDTH):
            if scores[state] > scores[best]:
                best = state
        while best_moves[best] >= 0:
            chosen[trellis.arcs[best_moves[best]]] = True
            best = trellis.sources[best_moves[best]]
    return chosen


@kernel
def _start_scores(lattice: Lattice) -> Floats:
    scores = np.full(lattice.sentences[-1] * BEAM_WIDTH, -np.inf)
    for node in lattice.sentences[:-1]:
        scores[node * BEAM_WIDTH] = 0.0
    return scores


@helper
def _add(one: float, other: float) -> float:
    """log10(10^one + 10^other)"""
    high, low = max(one, other), min(one, other)
    return high if low == -np.inf else high + math.log1p(math.exp(_LN10 * (low - high))) / _LN10
