"""A model's vocabulary as the speller sees it: folded, and numbered from the commonest word."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.spelling.lexicon.hash_table import (
    EMPTY_HASH,
    VALUE,
    Table,
    extend_hash,
    make_table,
    places_of,
)
from ngramd.spelling.lexicon.letters import Spellings, letters_of, spell

ABSENT = -1
_RARE = -5.0


class Lexicon(NamedTuple):
    """A word's number here is its rank."""

    spellings: Spellings
    ids: Ids  # in the model; of the commonest form, where the model tells `The` from `the`
    log10_frequency: Floats
    log10_prior: Floats  # of being meant: the same, lowered further for a rare word
    ranks: Table  # by spelling


def make_lexicon(words: list[str], ids: Ids, frequencies: Floats, rarity_weight: float) -> Lexicon:
    """The lexicon of distinct folded words, given commonest first."""
    spellings = spell(words)
    log10_frequency = np.log10(frequencies)
    log10_prior = log10_frequency + rarity_weight * rarity(log10_frequency)
    ids.flags.writeable = log10_frequency.flags.writeable = log10_prior.flags.writeable = False
    ranks = make_table(hash_words(spellings), np.arange(len(words)))
    return Lexicon(spellings, ids, log10_frequency, log10_prior, ranks)


def log10_once(lexicon: Lexicon) -> float:
    """The frequency of a word seen once, as every vocabulary ends in a long tail of those."""
    frequencies = lexicon.log10_frequency
    return float(frequencies[len(frequencies) * 9 // 10]) if len(frequencies) else 0.0


def rarity(log10_frequency: Floats) -> Floats:
    """By how many tenfolds a word is rarer than those that most writers use."""
    return np.maximum(_RARE - log10_frequency, 0)


@kernel
def find_words(lexicon: Lexicon, words: Spellings) -> Integers:
    """The rank of each word, or ABSENT."""
    ranks = np.empty(len(words.starts) - 1, np.int64)
    for word in range(len(ranks)):
        letters = letters_of(words, word)
        ranks[word] = rank_of(lexicon, letters, hash_of(letters))
    return ranks


@helper
def rank_of(lexicon: Lexicon, letters: Ids, hashed: int) -> int:
    """The rank of the word with these letters and this hash, or ABSENT."""
    for place in places_of(lexicon.ranks, hashed):
        rank: int = lexicon.ranks.entries[place] & VALUE
        if _same(letters_of(lexicon.spellings, rank), letters):
            return rank
    return ABSENT


@helper
def hash_of(letters: Ids) -> int:
    hashed = EMPTY_HASH
    for letter in letters:
        hashed = extend_hash(hashed, letter)
    return hashed


@helper
def _same(one: Ids, other: Ids) -> bool:
    shared = 0
    while shared < min(len(one), len(other)) and one[shared] == other[shared]:
        shared += 1
    return shared == len(one) == len(other)


@kernel
def hash_words(words: Spellings) -> Integers:
    hashes = np.empty(len(words.starts) - 1, np.int64)
    for word in range(len(hashes)):
        hashes[word] = hash_of(letters_of(words, word))
    return hashes
