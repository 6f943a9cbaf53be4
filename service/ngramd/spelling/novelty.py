"""How likely a word is that the model has never seen: a model of letters, from its vocabulary."""

import math

import numpy as np

from ngramd.jit import Floats, Ids, helper, kernel
from ngramd.spelling.letters import EDGE, Spellings, with_edges
from ngramd.spelling.tables import EMPTY_HASH, KEY_BITS, extend_hash, key_of

_ORDER = 4
_MOST_SLOTS = 1 << 21
# Each order's counts are smoothed with this many letters drawn from the order below.
_PRIOR_LETTERS = 20.0
_ANY_LETTER = 0.02


def log10_new_word_rate(words: int) -> float:
    """About what share of running text is outside a vocabulary of this size, by Zipf's law."""
    return math.log10(min(5 / math.sqrt(words + 1), 0.1))


@kernel
def count_letters(words: Spellings) -> Ids:
    """How often each short run of letters occurs in the words, by hash."""
    counts = np.zeros(min(16 * len(words.letters), _MOST_SLOTS), np.int32)
    for word in range(len(words.starts) - 1):
        letters = with_edges(words, word)
        for end in range(1, len(letters)):
            context = EMPTY_HASH
            for back in range(min(_ORDER, end + 1)):
                counts[_slot(counts, context, 0)] += 1
                counts[_slot(counts, context, letters[end])] += 1
                context = extend_hash(context, letters[max(end - back - 1, 0)])
    return counts


@kernel
def log10_spellings(counts: Ids, words: Spellings) -> Floats:
    """The log10 probability that a new word is spelt as each of these."""
    totals = np.zeros(len(words.starts) - 1)
    for word in range(len(totals)):
        letters = with_edges(words, word)
        for end in range(1, len(letters)):
            totals[word] += log10_letter(counts, letters[1:end], letters[end])
    return totals


@helper
def log10_letter(counts: Ids, before: Ids, letter: int) -> float:
    """The log10 probability of a letter, or of EDGE, after a word's first letters."""
    probability = _ANY_LETTER
    context = EMPTY_HASH
    for back in range(min(_ORDER, len(before) + 2)):
        total = counts[_slot(counts, context, 0)]
        seen = min(counts[_slot(counts, context, letter)], total)
        probability = (seen + _PRIOR_LETTERS * probability) / (total + _PRIOR_LETTERS)
        context = extend_hash(context, before[-1 - back] if back < len(before) else EDGE)
    return math.log10(probability)


@helper
def _slot(counts: Ids, context: int, letter: int) -> int:
    return key_of(extend_hash(context, letter)) * len(counts) >> KEY_BITS
