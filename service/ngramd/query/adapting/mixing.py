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
    cell_at,
    forget_rows,
    keep_row,
    link_row,
)

MOST_SURPRISAL = 24  # in bits

# A float's bits rise by this much when it doubles, and evenly in between. That makes them a
# logarithm which is close enough for gates and fading, and costs almost nothing.
DOUBLING = 1 << 52
_BITS_OF_ONE = 1023 * DOUBLING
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
        length += cell_at(rows, row, cache).previous != NO_ROW
    return length


@helper
def _mix(rows: Rows, tables: Tables, row: int, static: float, work: Floats) -> float:
    """The probability of the word that was linked at `row`. It also fills in the row's counts."""
    last = u(row - 1)
    gates = tables.gates[rows.surprisals[last], rows.lengths[last], u(_repetition(rows, row - 1))]
    weights = tables.weights[rows.surprisals[u(row)], u(_repetition(rows, row))]
    numerator, denominator = static, 1.0
    for cache in range(CACHES):
        setting, cell = tables.caches[cache], cell_at(rows, row, cache)
        count, context = (
            cell_at(rows, cell.previous, cache).count,
            cell_at(rows, cell.context, cache),
        )
        total, types, tokens = context.total, context.types, context.tokens
        # Instead of fading every old count, each new one is made larger by this factor.
        growth_bits = _BITS_OF_ONE + row * setting.fading
        gate = gates[cache] + setting.gate_total * (bits_of_float(total) - growth_bits)
        gate += setting.gate_types * tables.log2[types] + setting.gate_tokens * tables.log2[tokens]
        odds = select(tokens > 0, _exp2(gate + cell_at(rows, row - 1, cache).trust), 0.0)
        own = odds * (count / total)
        numerator, denominator = numerator + own, denominator + odds
        work[cache], work[CACHES + cache] = own, odds

        weight = weights[cache] * float_from_bits(growth_bits)
        cell.count, cell.total = count + weight, total + weight
        cell.types, cell.tokens = types + (cell.previous == NO_ROW), tokens + 1
    per_numerator, per_denominator = 1 / max(numerator, 1e-300), 1 / denominator
    for cache in range(CACHES):
        # This is the gradient of the word's log probability with respect to the gate.
        gradient = work[cache] * per_numerator - work[CACHES + cache] * per_denominator
        step = tables.caches[cache].learning_rate * gradient
        cell_at(rows, row, cache).trust = cell_at(rows, row - 1, cache).trust + step
    return numerator * per_denominator


@helper
def _predict(
    rows: Rows, tables: Tables, row: int, word: int, static: float, unk: int, work: Floats
) -> tuple[float, bool]:
    """Write a word's row. Returns its probability, and whether only the document knows it."""
    rows.surprisals[u(row)] = _surprisal(static)
    is_learnt = is_new = False
    if word < 0:
        link_row(rows, row, word)
        is_learnt = cell_at(rows, row, UNIGRAM).previous != NO_ROW
        is_new = not is_learnt
    # A new word's row is written twice: it is predicted as <unk>, and remembered as itself.
    probability = 0.0
    for turn in range(1 + is_new):
        link_row(rows, row, unk if is_new and turn == 0 else word)
        mixed = _mix(rows, tables, row, 0.0 if is_learnt else static, work)
        probability = mixed if turn == 0 else probability
    return probability, is_learnt


@kernel
def read_tokens(
    rows: Rows, tables: Tables, history_end: int, row: int, tokens: Tokens, unk: int, remember: bool
) -> tuple[int, Floats, Flags]:
    """Predict tokens from `row` on, until they end or the rows are full.

    A document opens by going back to `history_end`. Without `remember`, the tokens are rival words
    for one row. Returns the next row, and what `_predict` says of each token that was read.
    """
    probabilities, learnt = np.empty(len(tokens.words)), np.empty(len(tokens.words), np.bool_)
    work = np.empty(2 * CACHES)
    for token in range(u(len(tokens.words))):
        if row == MAX_ROWS:
            return row, probabilities[:token], learnt[:token]
        if tokens.opens_document[token]:
            forget_rows(rows, history_end, row)
            row = history_end
        word, static = tokens.words[token], tokens.static[token]
        probabilities[token], learnt[token] = _predict(rows, tables, row, word, static, unk, work)
        if remember:
            keep_row(rows, row)
            rows.words[u(row)], rows.static[u(row)] = word, static
            rows.lengths[u(row)] = tokens.lengths[token]
            row += 1
    return row, probabilities, learnt
