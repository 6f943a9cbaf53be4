"""A beam search through the ways of reading sentences, scored by the language model.

All sentences advance together, one node a step, so that the model is asked in large batches.
"""

import math

import numpy as np

from ngramd.jit import Bytes, Floats, Ids
from ngramd.pacing import checkpoint
from ngramd.query.beams import BEAM_WIDTH, Beams, Lattice, Moves, list_moves, take_moves
from ngramd.query.runs import Runs
from ngramd.query.scorer import Scorer

# Where the smoothing gives zero, as `mle` does, a word gets this share of its own frequency.
_BACKOFF = 0.01
_SMALLEST_PROBABILITY = 1e-10


def search_lattice(
    scorer: Scorer, lattice: Lattice, model_weight: float = 1.0, bigram_weight: float = 0.0
) -> Moves:
    """The moves of the likely paths, in the order in which they were taken.

    A path scores its arcs' weights, plus `model_weight` times the model's log10 probability of its
    tokens, plus `bigram_weight` times the same with one token of context.
    """
    nodes = lattice.sentences[-1]
    beams = Beams(
        sizes=np.zeros(nodes, np.int64),
        scores=np.zeros(nodes * BEAM_WIDTH),
        contexts=np.empty((nodes * BEAM_WIDTH, scorer.order - 1), np.int32),
        context_lengths=np.zeros(nodes * BEAM_WIDTH, np.int64),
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
        checkpoint()
        reached = longest_first[:count] + step
        moves, runs = list_moves(lattice, beams, reached, bigram_weight != 0)
        probabilities, matched = score_runs(scorer, runs)
        # A method that backs off ignores the tokens before the longest match. Others do not.
        needed = matched if scorer.backs_off else runs.history + np.uint8(1)
        weights = float(model_weight), float(bigram_weight)
        take_moves(lattice, beams, reached, moves, runs, probabilities, needed, *weights)
        steps.append(moves.tobytes())
    # Joining the bytes is many times quicker than concatenating arrays of records.
    return np.frombuffer(b"".join(steps), moves.dtype)


def score_runs(scorer: Scorer, runs: Runs) -> tuple[Floats, Bytes]:
    size = runs.bounds[-1]
    return nonzero_probabilities(scorer, runs.ids[:size], runs.history[:size])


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
