"""A beam search through the ways of reading sentences, scored by the language model.

All sentences advance together, one node a step, so that the model is asked in large batches.
"""

import math
from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel
from ngramd.query.scorer import Scorer

BEAM_WIDTH = 12
# Paths this far below a node's best, in log10, are dropped.
BEAM_DEPTH = 5.0

# Where the smoothing gives zero, as `mle` does, a word gets this share of its own frequency.
_BACKOFF = 0.01
_SMALLEST_PROBABILITY = 1e-10


class Lattice(NamedTuple):
    """Nodes are gaps in the text, in order, and an arc is one reading of what lies between two.

    Arcs are sorted by the node they end at. The first arc into a node is never pruned.
    """

    sentences: Integers  # each sentence's first node, then the number of nodes
    arcs_into: Integers  # each node's first arc, then the number of arcs
    origins: Integers
    weights: Floats  # log10, added to the model's
    token_starts: Integers  # an arc reads tokens[token_starts[arc] : token_ends[arc]]
    token_ends: Integers
    tokens: Ids


class Trellis(NamedTuple):
    """The moves that the search kept, in order. State s is at node s // BEAM_WIDTH."""

    sources: Integers
    targets: Integers
    arcs: Integers
    weights: Floats


class _Beams(NamedTuple):
    """The states at each node: their number, and each one's best score and last tokens."""

    sizes: Integers
    scores: Floats
    contexts: Ids
    context_lengths: Integers


def nonzero_probabilities(scorer: Scorer, ids: Ids, history: Bytes) -> tuple[Floats, Bytes]:
    """The scorer's probabilities and matched lengths, with something small in place of zero."""
    probabilities, matched = scorer.probabilities(ids, history)
    if not probabilities.all():
        alone, _ = scorer.probabilities(ids, np.zeros_like(history))
        fallback = np.maximum(alone, _SMALLEST_PROBABILITY) * np.where(history, _BACKOFF, 1)
        probabilities = np.where(probabilities > 0, probabilities, fallback)
    return probabilities, matched


def log10_unknown(scorer: Scorer) -> float:
    """What the model gives <unk> with no context. An arc that knows better takes this off."""
    unknown = np.array([scorer.vocabulary.unk], np.int32)
    return math.log10(nonzero_probabilities(scorer, unknown, np.zeros(1, np.uint8))[0][0])


def search_lattice(
    scorer: Scorer, lattice: Lattice, whole: float = 1.0, pairs: float = 0.0
) -> Trellis:
    """Keep the likely paths.

    A path scores its arcs' weights, plus `whole` times the model's log10 probability of its
    tokens, plus `pairs` times the same with one token of context.
    """
    nodes = lattice.sentences[-1]
    beams = _Beams(
        np.zeros(nodes, np.int64),
        np.zeros(nodes * BEAM_WIDTH),
        np.empty((nodes * BEAM_WIDTH, scorer.order - 1), np.int32),
        np.zeros(nodes * BEAM_WIDTH, np.int64),
    )
    first_nodes, lengths = lattice.sentences[:-1], np.diff(lattice.sentences)
    beams.sizes[first_nodes] = 1
    if scorer.has_bos and scorer.order > 1:
        beams.contexts[first_nodes * BEAM_WIDTH, 0] = scorer.vocabulary.bos
        beams.context_lengths[first_nodes * BEAM_WIDTH] = 1

    longest_first = first_nodes[np.argsort(-lengths)]
    unfinished = len(lengths) - np.cumsum(np.bincount(lengths))
    steps = []
    for step, count in enumerate(unfinished[1:-1].tolist(), 1):
        reached = longest_first[:count] + step
        ids, history = _questions(lattice, beams, reached, pairs > 0)
        probabilities, matched = nonzero_probabilities(scorer, ids, history)
        steps.append(_advance(lattice, beams, reached, ids, probabilities, matched, whole, pairs))
    return Trellis(*map(np.concatenate, zip(*steps, strict=True)))


@kernel
def _questions(lattice: Lattice, beams: _Beams, nodes: Integers, pairs: bool) -> tuple[Ids, Bytes]:
    """For each way into the nodes, the state's context and then the arc's tokens.

    With `pairs`, the last token of the context and the arc's tokens follow once more.
    """
    room = 0
    for node in nodes:
        for arc in range(lattice.arcs_into[node], lattice.arcs_into[node + 1]):
            longest = beams.contexts.shape[1] + lattice.token_ends[arc] - lattice.token_starts[arc]
            room += beams.sizes[lattice.origins[arc]] * longest * 2
    ids, history = np.empty(room, np.int32), np.empty(room, np.uint8)
    count = 0
    for node in nodes:
        for arc in range(lattice.arcs_into[node], lattice.arcs_into[node + 1]):
            for state in _states_at(beams, lattice.origins[arc]):
                first = count
                for i in range(beams.context_lengths[state]):
                    ids[count], history[count] = beams.contexts[state, i], i
                    count += 1
                for i in range(lattice.token_starts[arc], lattice.token_ends[arc]):
                    ids[count], history[count] = lattice.tokens[i], count - first
                    count += 1
                if pairs:
                    again = first + max(beams.context_lengths[state] - 1, 0)
                    for i in range(again, count):
                        ids[count], history[count] = ids[i], i > again
                        count += 1
    return ids[:count], history[:count]


@kernel
def _advance(
    lattice: Lattice,
    beams: _Beams,
    nodes: Integers,
    ids: Ids,
    probabilities: Floats,
    matched: Bytes,
    whole: float,
    pairs: float,
) -> Trellis:
    """Fill the nodes' beams from the answers to _questions, and return the moves into them."""
    room = len(ids)
    moves = Trellis(
        np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    )
    ends, scores = np.empty(room, np.int64), np.empty(room)
    count = end = 0
    for node in nodes:
        first = count
        for arc in range(lattice.arcs_into[node], lattice.arcs_into[node + 1]):
            for state in _states_at(beams, lattice.origins[arc]):
                start = end + beams.context_lengths[state]
                end = start + lattice.token_ends[arc] - lattice.token_starts[arc]
                weight = lattice.weights[arc] + whole * log10_product(probabilities, start, end)
                ends[count] = end
                if pairs > 0:
                    again = end + min(beams.context_lengths[state], 1)
                    end = again + end - start
                    weight += pairs * log10_product(probabilities, again, end)
                moves.sources[count], moves.arcs[count], moves.weights[count] = state, arc, weight
                moves.targets[count], scores[count] = -1, beams.scores[state] + weight
                count += 1
        _choose_states(beams, node, moves, first, count, scores, ends, ids, matched)
    return Trellis(
        moves.sources[:count], moves.targets[:count], moves.arcs[:count], moves.weights[:count]
    )


@helper
def _choose_states(
    beams: _Beams,
    node: int,
    moves: Trellis,
    first: int,
    last: int,
    scores: Floats,
    ends: Integers,
    ids: Ids,
    matched: Bytes,
) -> None:
    """Make states of the best moves into a node, and point each move at its state, or at -1."""
    floor = -np.inf
    for place in range(BEAM_WIDTH):
        best = -1
        for move in range(first, last):
            protected = place == 0 and moves.arcs[move] == moves.arcs[first]
            eligible = protected or (place > 0 and moves.targets[move] < 0 and scores[move] > floor)
            if eligible and (best < 0 or scores[move] > scores[best]):
                best = move
        if best < 0:
            break
        floor = max(floor, scores[best] - BEAM_DEPTH)
        # Tokens before the longest match cannot affect what follows, so paths merge sooner.
        length = min(max(matched[ends[best] - 1], 1), beams.contexts.shape[1])
        state = node * BEAM_WIDTH + place
        beams.sizes[node] += 1
        beams.scores[state], beams.context_lengths[state] = scores[best], length
        for i in range(length):
            beams.contexts[state, i] = ids[ends[best] - length + i]
        for move in range(first, last):
            same = min(max(matched[ends[move] - 1], 1), beams.contexts.shape[1]) == length
            for i in range(length):
                same = same and ids[ends[move] - length + i] == beams.contexts[state, i]
            if same:
                moves.targets[move] = state
                beams.scores[state] = max(beams.scores[state], scores[move])

    # An unlikely move joins a state that its arc reached, so that its path keeps a probability.
    for move in range(first + 1, last):
        if moves.targets[move] < 0 and moves.arcs[move] == moves.arcs[move - 1]:
            moves.targets[move] = moves.targets[move - 1]
    for move in range(last - 2, first - 1, -1):
        if moves.targets[move] < 0 and moves.arcs[move] == moves.arcs[move + 1]:
            moves.targets[move] = moves.targets[move + 1]


@helper
def log10_product(probabilities: Floats, start: int, end: int) -> float:
    total = 0.0
    for i in range(start, end):
        total += math.log10(probabilities[i])
    return total


@helper
def _states_at(beams: _Beams, node: int) -> range:
    return range(node * BEAM_WIDTH, node * BEAM_WIDTH + beams.sizes[node])
