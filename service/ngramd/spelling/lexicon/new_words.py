"""How likely a word is that the model has never seen: models of letters and of affixes."""

import math

import numpy as np

from ngramd.jit import Flags, Floats, Ids, Integers, helper, kernel
from ngramd.spelling.lexicon.hash_table import (
    EMPTY_HASH,
    KEY_BITS,
    VALUE,
    VALUE_BITS,
    extend_hash,
    key_of,
)
from ngramd.spelling.lexicon.letters import EDGE, Spellings, letters_of, with_edges
from ngramd.spelling.lexicon.words import ABSENT, Lexicon, hash_of, rank_of

_ORDER = 4
_MOST_SLOTS = 1 << 20
_ANY = 0  # in place of a letter: the count of the context itself
# Each order's counts are smoothed with this many letters drawn from the order below.
_PRIOR_LETTERS = 20.0
_UNSEEN_LETTER = 0.02
# A stem is one of so many commonest words, with at least so many letters.
_STEMS, _SHORTEST_STEM = 30_000, 3
_PREFIX, _SUFFIX = 1, 2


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
def describe_new_words(
    lexicon: Lexicon, letter_counts: Integers, affix_counts: Integers, words: Spellings, new: Flags
) -> Floats:
    """Three rows about the new words: the log10 probability that one is spelt so, how many known
    words have the prefix that it puts before a stem, and the same for its suffix.
    """
    described = np.zeros((3, len(new)))
    for word in range(len(new)):
        if not new[word]:
            continue
        edged, letters = with_edges(words, word), letters_of(words, word)
        for end in range(1, len(edged)):
            described[0, word] += log10_letter(letter_counts, edged[1:end], edged[end])
        for cut in range(1, len(letters)):
            # An affix of only one word is a coincidence, and so is a prefix of one letter.
            if cut > 1 and _is_stem(lexicon, letters[cut:], _STEMS):
                described[1, word] += max(
                    _count(affix_counts, hash_of(letters[:cut]), _PREFIX) - 1, 0
                )
            if _is_stem(lexicon, letters[:cut], _STEMS):
                described[2, word] += max(
                    _count(affix_counts, hash_of(letters[cut:]), _SUFFIX) - 1, 0
                )
    return described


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


@kernel
def count_affixes(lexicon: Lexicon, ranks: Integers) -> Integers:
    """How many of the words are each prefix or suffix and a commoner stem, by hash.

    The affix may be a word itself, as in a compound.
    """
    counts = np.zeros(min(32 * len(ranks) + 1, _MOST_SLOTS), np.int64)
    for rank in ranks:
        letters = letters_of(lexicon.spellings, rank)
        for cut in range(1, len(letters)):
            if _is_stem(lexicon, letters[cut:], rank):
                _add_one(counts, hash_of(letters[:cut]), _PREFIX)
            if _is_stem(lexicon, letters[:cut], rank):
                _add_one(counts, hash_of(letters[cut:]), _SUFFIX)
    return counts


@helper
def _is_stem(lexicon: Lexicon, letters: Ids, before_rank: int) -> bool:
    if len(letters) < _SHORTEST_STEM:
        return False
    return ABSENT < rank_of(lexicon, hash_of(letters)) < min(before_rank, _STEMS)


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
