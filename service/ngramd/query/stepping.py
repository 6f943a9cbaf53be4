"""Scoring as a decoder does: a few words a call, with only the context that still matters.

Ids come as the bytes of an int32 array, which Python joins, slices and hashes far more cheaply.
"""

import functools
import math
from collections.abc import Callable

import numba
import numpy as np

from ngramd.jit import Bytes, Ids, helper, kernel
from ngramd.query.conditional import conditional_probabilities
from ngramd.query.matching import match_block, new_matches
from ngramd.query.scorer import ModelScorer
from ngramd.smoothing.methods import SEEN_CONTEXTS
from ngramd.smoothing.rule import STORED, Rule
from ngramd.store.trie import (
    MISSING,
    Trie,
    children_of,
    level_at,
    payload_of,
    raw_statistics,
    stored_backoff,
)

ID_BYTES = 4

Step = Callable[[bytes, bytes], tuple[float, int, int]]


@helper
def _affects_next_word(trie: Trie, rule: Rule, n: int, node: int) -> bool:
    level = level_at(trie, n)
    start, stop = children_of(trie, level, node)
    if stop > start:
        return True
    if rule.formula == STORED:
        return stored_backoff(payload_of(trie, level, node)) != 1
    return bool(raw_statistics(trie, n, node).total > 0)


@kernel
def _state_length(trie: Trie, rule: Rule, ids: Ids, positions: Bytes) -> int:
    """How many of the last ids can affect the probability of any later word."""
    longest = min(len(ids), rule.order - 1)
    if rule.reach != SEEN_CONTEXTS:  # To these methods an unseen context matters too.
        return longest
    matches = new_matches(trie, rule.order, longest)
    match_block(trie, rule, ids[len(ids) - longest :], positions[:longest], matches)
    for n in range(longest, 0, -1):
        node = matches.node[n, longest]
        if node != MISSING and _affects_next_word(trie, rule, n, node):
            return n
    return 0


@kernel
def _step(trie: Trie, rule: Rule, context: bytes, words: bytes) -> tuple[float, int, int]:
    first = len(context) // ID_BYTES
    ids = np.concatenate((np.frombuffer(context, np.int32), np.frombuffer(words, np.int32)))
    positions = np.empty(len(ids), np.uint8)
    for place in range(len(ids)):
        positions[place] = min(place, rule.order)
    probabilities, lengths = conditional_probabilities(trie, rule, ids, positions)
    log, length = 0.0, 0
    for place in range(first, len(ids)):
        log, length = log + math.log10(probabilities[place]), lengths[place]
    return log, length, _state_length(trie, rule, ids, positions)


def step_function(scorer: ModelScorer) -> Step:
    """A function of a context and the words that follow it.

    It gives their log10 probability, the length of the n-gram that matched the last of them, and
    how many ids at the end of both make the next context.
    """
    # Finding the arguments' types anew would take longer than the rest of a call.
    types = tuple(map(numba.typeof, (scorer.trie, scorer.rule, b"", b"")))
    return functools.partial(_step.compile(types), scorer.trie, scorer.rule)  # type: ignore[attr-defined]
