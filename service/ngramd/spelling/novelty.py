"""How likely a word is that the model has never seen: a model of letters, from its vocabulary."""

import math

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.spelling.letters import EDGE, Spellings, with_edges
from ngramd.spelling.tables import EMPTY_HASH, KEY_BITS, VALUE, VALUE_BITS, extend_hash, key_of

_ORDER = 4
_MOST_SLOTS = 1 << 20
_ANY = 0  # in place of a letter: the count of the context itself
# Each order's counts are smoothed with this many letters drawn from the order below.
_PRIOR_LETTERS = 20.0
_UNSEEN_LETTER = 0.02


def log10_new_word_rate(words: int) -> float:
    """About what share of running text is outside a vocabulary of this size, by Zipf's law."""
    return math.log10(min(5 / math.sqrt(words + 1), 0.1))


@kernel
def count_letters(words: Spellings) -> Integers:
    """How often each short run of letters occurs in the words, by hash."""
    counts = np.zeros(min(32 * len(words.letters), _MOST_SLOTS), np.int64)
    for word in range(len(words.starts) - 1):
        letters = with_edges(words, word)
        for end in range(1, len(letters)):
            context = EMPTY_HASH
            for back in range(min(_ORDER, end + 1)):
                _add_one(counts, context, _ANY)
                _add_one(counts, context, letters[end])
                context = extend_hash(context, letters[max(end - back - 1, 0)])
    return counts


@kernel
def log10_spellings(counts: Integers, words: Spellings) -> Floats:
    """The log10 probability that a new word is spelt as each of these."""
    totals = np.zeros(len(words.starts) - 1)
    for word in range(len(totals)):
        letters = with_edges(words, word)
        for end in range(1, len(letters)):
            totals[word] += log10_letter(counts, letters[1:end], letters[end])
    return totals


@helper
def log10_letter(counts: Integers, before: Ids, letter: int) -> float:
    """The log10 probability of a letter, or of EDGE, after a word's first letters."""
    probability = _UNSEEN_LETTER
    context = EMPTY_HASH
    for back in range(min(_ORDER, len(before) + 2)):
        total = _count(counts, context, _ANY)
        seen = min(_count(counts, context, letter), total)
        probability = (seen + _PRIOR_LETTERS * probability) / (total + _PRIOR_LETTERS)
        context = extend_hash(context, before[-1 - back] if back < len(before) else EDGE)
    return math.log10(probability)


@helper
def _count(counts: Integers, context: int, letter: int) -> int:
    key = key_of(extend_hash(context, letter))
    entry = counts[key * len(counts) >> KEY_BITS]
    return int(entry & VALUE) if entry >> VALUE_BITS == key else 0


@helper
def _add_one(counts: Integers, context: int, letter: int) -> None:
    """A slot belongs to the first run that asks for it. The few that come second go uncounted."""
    key = key_of(extend_hash(context, letter))
    slot = key * len(counts) >> KEY_BITS
    if counts[slot] == 0 or counts[slot] >> VALUE_BITS == key:
        counts[slot] = (counts[slot] | key << VALUE_BITS) + 1
