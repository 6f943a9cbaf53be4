"""What the paths kept by a lattice search say: each arc's probability, and the best path."""

import math

import numpy as np

from ngramd.jit import Flags, Floats, helper, kernel
from ngramd.query.beams import BEAM_WIDTH, DROPPED, Lattice, Moves

_LN10 = math.log(10)


@kernel
def arc_probabilities(lattice: Lattice, moves: Moves) -> Floats:
    """For each arc, the share of its sentence's probability that passes through it."""
    forward = _start_scores(lattice)
    for move in moves:
        if move.target != DROPPED:
            forward[move.target] = _add(forward[move.target], forward[move.source] + move.weight)

    # Walk back from each sentence's end, dividing each state's share among the moves into it.
    shares = np.zeros(len(forward))
    for node in lattice.sentences[1:]:
        total = -np.inf
        for state in range((node - 1) * BEAM_WIDTH, node * BEAM_WIDTH):
            total = _add(total, forward[state])
        for state in range((node - 1) * BEAM_WIDTH, node * BEAM_WIDTH):
            shares[state] = math.exp(_LN10 * (forward[state] - total))
    probabilities = np.zeros(len(lattice.origins))
    for move in moves[::-1]:
        if move.target != DROPPED:
            behind = forward[move.source] + move.weight - forward[move.target]
            share = shares[move.target] * math.exp(_LN10 * behind)
            shares[move.source] += share
            # Rounding could take the sum past 1.
            probabilities[move.arc] = min(probabilities[move.arc] + share, 1.0)
    return probabilities


@kernel
def best_arcs(lattice: Lattice, moves: Moves) -> Flags:
    """Whether each arc is on its sentence's best path."""
    scores = _start_scores(lattice)
    best_moves = np.full(len(scores), -1)
    for number, move in enumerate(moves):
        arriving = scores[move.source] + move.weight
        if move.target != DROPPED and arriving > scores[move.target]:
            scores[move.target], best_moves[move.target] = arriving, number
    chosen = np.zeros(len(lattice.origins), np.bool_)
    for node in lattice.sentences[1:]:
        best = (node - 1) * BEAM_WIDTH
        for state in range(best, node * BEAM_WIDTH):
            if scores[state] > scores[best]:
                best = state
        while best_moves[best] >= 0:
            chosen[moves[best_moves[best]].arc] = True
            best = moves[best_moves[best]].source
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
