"""Many short runs of tokens, gathered by a kernel so that the model scores them in one call."""

import math
from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel


class Runs(NamedTuple):
    """Run r is ids[bounds[r] : bounds[r + 1]]. Its tokens before scored_from[r] are context."""

    ids: Ids
    history: Bytes
    bounds: Integers
    scored_from: Integers


@kernel
def new_runs(count: int, most_tokens: int) -> Runs:
    ids, history = np.empty(most_tokens, np.int32), np.empty(most_tokens, np.uint8)
    return Runs(ids, history, np.zeros(count + 1, np.int64), np.empty(count, np.int64))


@helper
def start_run(runs: Runs, run: int, context: Ids) -> None:
    """Begin a run. The one before it must be complete."""
    runs.bounds[run + 1] = runs.bounds[run]
    extend_run(runs, run, context, len(context))
    runs.scored_from[run] = runs.bounds[run + 1]


@helper
def extend_run(runs: Runs, run: int, tokens: Ids, longest_history: int) -> None:
    """Add tokens, each of which is predicted from at most `longest_history` before it."""
    for token in tokens:
        end = runs.bounds[run + 1]
        runs.ids[end], runs.history[end] = token, min(end - runs.bounds[run], longest_history)
        runs.bounds[run + 1] += 1


@helper
def log10_of_run(runs: Runs, run: int, probabilities: Floats) -> float:
    total = 0.0
    for token in range(runs.scored_from[run], runs.bounds[run + 1]):
        total += math.log10(probabilities[token])
    return total
