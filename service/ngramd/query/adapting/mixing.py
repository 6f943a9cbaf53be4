"""The adapted probability of a word: a mixture of the model and of each cache.

    P(w | h) = (P_model(w | h) + sum of odds * count(h w) / total(h)) / (1 + sum of odds)

A cache's odds depend only on what came before w, so the probabilities sum to 1. They come from a
log-linear gate, which also learns as it reads how well that cache suits this document. In the
counts, an occurrence weighs more if the model found it surprising, and fades as the text goes on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Bytes, Flags, Floats, Integers, helper, kernel
from ngramd.machine import bits_of_float, float_from_bits, select, u
from ngramd.query.adapting.rows import (
    CACHES,
    MAX_ROWS,
    NO_ROW,
    TRIGRAM,
    UNIGRAM,
    Rows,
    counts_at,
    forget_rows,
    keep_row,
    link_at,
    link_row,
)

MOST_SURPRISAL = 24  # in bits

# A float's bits rise by this much when it doubles, and evenly in between. That makes them a
# logarithm which is close enough for gates and fading, and costs almost nothing.
DOUBLING = 1 << 52
_BITS_OF_ONE = 1023 * DOUBLING
_BLOCK = 32  # rows are linked this far ahead, so that their counts arrive in the processor's cache
_TINY = 1e-200  # keeps a divisor from 0, with no branch
_LARGEST_GATE = 30.0  # so that no settings can overflow


class Tables(NamedTuple):
    """The settings, as settings.py lays them out for the kernel. The last axis is the cache."""

    caches: NDArray[np.void]
    gates: Floats  # by the last word's surprisal, matched length and repetition
    weights: Floats  # by this word's surprisal and repetition
    log2: Floats  # of each whole number


class Tokens(NamedTuple):
    """A stretch of text with no <s>, and what the model alone says of it."""

    words: Integers  # as in Rows
    static: Floats  # that of <unk> for a word that the model lacks
    lengths: Bytes
    opens_document: Flags


@helper
def _exp2(exponent: float) -> float:
    bounded = min(max(exponent, -_LARGEST_GATE), _LARGEST_GATE)
    return float(float_from_bits(_BITS_OF_ONE + int(bounded * DOUBLING)))


@helper
def _surprisal(probability: float) -> int:
    return int(min(max(_BITS_OF_ONE - bits_of_float(probability), 0) >> 52, MOST_SURPRISAL))


@helper
def _repetition(rows: Rows, row: int) -> int:
    """The length, up to 3, of the longest n-gram that ends at a row and was in the document."""
    length = 0
    for cache in range(UNIGRAM, TRIGRAM + 1):
        length += link_at(rows, row, cache).previous != NO_ROW
    return length


@helper
def _mix(rows: Rows, tables: Tables, row: int, is_learnt: bool, work: Floats) -> float:
    """The probability of the word that was linked at `row`. It also fills in the row's counts."""
    last, static = u(row - 1), rows.static[u(row)]
    last_surprisal, last_repetition = _surprisal(rows.static[last]), _repetition(rows, row - 1)
    gates = tables.gates[u(last_surprisal), rows.lengths[last], u(last_repetition)]
    weights = tables.weights[u(_surprisal(static)), u(_repetition(rows, row))]
    numerator, denominator = select(is_learnt, 0.0, static), 1.0
    for cache in range(CACHES):
        setting, link = tables.caches[cache], link_at(rows, row, cache)
        context = counts_at(rows, link.context, cache)
        total, types, tokens = context.total, context.types, context.tokens
        # Instead of fading every old count, each new one is made larger by this factor.
        growth_bits = _BITS_OF_ONE + row * setting.fading
        gate = gates[cache] + setting.gate_total * (bits_of_float(total) - growth_bits)
        gate += setting.gate_types * tables.log2[types] + setting.gate_tokens * tables.log2[tokens]
        # A context that never occurred has a total of 0, and so gets no odds.
        per_count = _exp2(gate + counts_at(rows, row - 1, cache).trust) / (total + _TINY)
        own, odds = per_count * counts_at(rows, link.predicted, cache).count, per_count * total
        numerator, denominator = numerator + own, denominator + odds
        work[cache], work[CACHES + cache] = own, odds

        weight, counts = weights[cache] * float_from_bits(growth_bits), counts_at(rows, row, cache)
        counts.count = counts_at(rows, link.previous, cache).count + weight
        counts.total = total + weight
        counts.types, counts.tokens = types + (link.previous == NO_ROW), tokens + 1
    per_numerator, per_denominator = 1 / (numerator + _TINY), 1 / denominator
    for cache in range(CACHES):
        # This is the gradient of the word's log probability with respect to the gate.
        gradient = work[cache] * per_numerator - work[CACHES + cache] * per_denominator
        step = tables.caches[cache].learning_rate * gradient
        counts_at(rows, row, cache).trust = counts_at(rows, row - 1, cache).trust + step
    return float(numerator * per_denominator)


@kernel
def read_tokens(
    rows: Rows, tables: Tables, history_end: int, row: int, tokens: Tokens, unk: int, remember: bool
) -> tuple[int, Floats, Flags]:
    """Predict tokens from `row` on, until they end or the rows are full.

    A document opens by going back to `history_end`. Without `remember`, the tokens are rival words
    for one row. Returns the next row and, for each token that was read, its probability and whether
    only the document knows its word.
    """
    probabilities, learnt = np.empty(len(tokens.words)), np.empty(len(tokens.words), np.bool_)
    work, done = np.empty(2 * CACHES), 0
    while done < len(tokens.words) and row < MAX_ROWS:
        if tokens.opens_document[u(done)]:
            forget_rows(rows, history_end, row)
            row = history_end
        size, most = 0, min(_BLOCK if remember else 1, len(tokens.words) - done, MAX_ROWS - row)
        while size == 0 or (size < most and not tokens.opens_document[u(done + size)]):
            token, at = u(done + size), u(row + size)
            rows.words[at], rows.static[at] = tokens.words[token], tokens.static[token]
            rows.lengths[at] = tokens.lengths[token]
            learnt[token] = link_row(rows, row + size, tokens.words[token], unk)
            if remember:
                keep_row(rows, row + size)
            size += 1
        for step in range(size):
            token = u(done + step)
            probabilities[token] = _mix(rows, tables, row + step, learnt[token], work)
        row, done = row + size * remember, done + size
    return row, probabilities[:done], learnt[:done]
