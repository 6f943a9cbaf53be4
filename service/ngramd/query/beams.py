"""One step of a beam search through a lattice: which moves there are, and which are kept."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel
from ngramd.query.runs import Runs, extend_run, log10_of_run, new_runs, start_run

BEAM_WIDTH = 12
# Paths this far below a node's best, in log10, are dropped.
BEAM_DEPTH = 5.0
DROPPED = -1

# A move takes an arc from one state to another. State s is at node s // BEAM_WIDTH.
MOVE = np.dtype([("source", "i8"), ("target", "i8"), ("arc", "i8"), ("weight", "f8")])
Moves = NDArray[Any]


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


class Beams(NamedTuple):
    """The states at each node: their number, and each one's best score and last tokens."""

    sizes: Integers
    scores: Floats
    contexts: Ids
    context_lengths: Integers


@kernel
def list_moves(
    lattice: Lattice, beams: Beams, nodes: Integers, bigrams: bool
) -> tuple[Moves, Runs]:
    """Every move into the nodes.

    Run 2m is move m's tokens after its state's context. Run 2m + 1 is the same as bigrams, or
    empty if those are not wanted.
    """
    count = room = 0
    longest_context = beams.contexts.shape[1]
    for node in nodes:
        for arc in range(lattice.arcs_into[node], lattice.arcs_into[node + 1]):
            states = beams.sizes[lattice.origins[arc]]
            count += states
            room += states * (longest_context + lattice.token_ends[arc] - lattice.token_starts[arc])
    moves, runs = np.empty(count, MOVE), new_runs(2 * count, 2 * room)
    move = 0
    for node in nodes:
        for arc in range(lattice.arcs_into[node], lattice.arcs_into[node + 1]):
            tokens = lattice.tokens[lattice.token_starts[arc] : lattice.token_ends[arc]]
            first_state = lattice.origins[arc] * BEAM_WIDTH
            for state in range(first_state, first_state + beams.sizes[lattice.origins[arc]]):
                moves[move].source, moves[move].target, moves[move].arc = state, DROPPED, arc
                context = beams.contexts[state, : beams.context_lengths[state]]
                start_run(runs, 2 * move, context)
                extend_run(runs, 2 * move, tokens, longest_context)
                start_run(runs, 2 * move + 1, context[-1:] if bigrams else context[:0])
                if bigrams:
                    extend_run(runs, 2 * move + 1, tokens, 1)
                move += 1
    return moves, runs


@kernel
def take_moves(
    lattice: Lattice,
    beams: Beams,
    nodes: Integers,
    moves: Moves,
    runs: Runs,
    probabilities: Floats,
    needed_history: Bytes,
    model_weight: float,
    bigram_weight: float,
) -> None:
    """Weigh the moves, and fill the nodes' beams from them.

    `needed_history` says, for each token of the runs, how many tokens up to it can affect later
    ones. Paths that agree on those are merged.
    """
    scores, contexts = np.empty(len(moves)), np.empty((len(moves), 2), np.int64)
    for number, move in enumerate(moves):
        move.weight = lattice.weights[move.arc]
        move.weight += model_weight * log10_of_run(runs, 2 * number, probabilities)
        move.weight += bigram_weight * log10_of_run(runs, 2 * number + 1, probabilities)
        scores[number] = beams.scores[move.source] + move.weight
        end = runs.bounds[2 * number + 1]
        length = min(max(needed_history[end - 1], 1), beams.contexts.shape[1])
        contexts[number, 0], contexts[number, 1] = end - length, end
    end = 0
    for node in nodes:
        start = end
        while end < len(moves) and (
            lattice.arcs_into[node] <= moves[end].arc < lattice.arcs_into[node + 1]
        ):
            end += 1
        _fill_beam(beams, node, moves[start:end], scores[start:end], contexts[start:end], runs.ids)
        _redirect_dropped(moves[start:end])


@helper
def _fill_beam(
    beams: Beams, node: int, moves: Moves, scores: Floats, contexts: Integers, ids: Ids
) -> None:
    """Make states of the best moves into a node. Move m leaves the context ids[contexts[m]]."""
    floor = -np.inf
    for place in range(BEAM_WIDTH):
        best = -1
        for move in range(len(moves)):
            eligible = moves[move].target == DROPPED and scores[move] > floor
            if place == 0:
                eligible = moves[move].arc == moves[0].arc
            if eligible and (best < 0 or scores[move] > scores[best]):
                best = move
        if best < 0:
            break
        floor = max(floor, scores[best] - BEAM_DEPTH)
        state, length = node * BEAM_WIDTH + place, contexts[best, 1] - contexts[best, 0]
        beams.sizes[node] += 1
        beams.scores[state], beams.context_lengths[state] = scores[best], length
        for i in range(length):
            beams.contexts[state, i] = ids[contexts[best, 0] + i]
        for move in range(len(moves)):
            same = contexts[move, 1] - contexts[move, 0] == length
            for i in range(length):
                same = same and ids[contexts[move, 0] + i] == beams.contexts[state, i]
            if same:
                moves[move].target = state
                beams.scores[state] = max(beams.scores[state], scores[move])


@helper
def _redirect_dropped(moves: Moves) -> None:
    """An unlikely move joins a state that its arc reached, so that its path keeps a probability."""
    for move in range(1, len(moves)):
        if moves[move].target == DROPPED and moves[move].arc == moves[move - 1].arc:
            moves[move].target = moves[move - 1].target
    for move in range(len(moves) - 2, -1, -1):
        if moves[move].target == DROPPED and moves[move].arc == moves[move + 1].arc:
            moves[move].target = moves[move + 1].target
