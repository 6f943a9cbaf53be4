"""Words run together, and words split apart."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Integers, kernel
from ngramd.spelling.lexicon.hash_table import EMPTY_HASH, extend_hash
from ngramd.spelling.lexicon.letters import LONGEST_WORD, Spellings, letters_of
from ngramd.spelling.lexicon.words import ABSENT, Lexicon, rank_of

# In log10. This only chooses among a word's splits, and the best is weighed like any reading.
_SPACE_COST = 3.0


class Splits(NamedTuple):
    """Word i splits into ranks[starts[i] : starts[i + 1]], which is empty if it does not split."""

    ranks: Integers
    starts: Integers


@kernel
def split_words(lexicon: Lexicon, words: Spellings, wanted: Flags) -> Splits:
    """The likeliest way, context aside, to cut each wanted word into two or more known words."""
    count = len(words.starts) - 1
    ranks, starts = np.empty(len(words.letters), np.int64), np.zeros(count + 1, np.int64)
    # For each letter: the best score of the rest of the word, its first part's rank and end.
    scores = np.empty(LONGEST_WORD + 1)
    parts, ends = np.empty(LONGEST_WORD, np.int64), np.empty(LONGEST_WORD, np.int64)
    for word in range(count):
        letters = letters_of(words, word)[: LONGEST_WORD * wanted[word]]
        scores[len(letters)] = 0.0
        for start in range(len(letters) - 1, -1, -1):
            scores[start], hashed = -np.inf, EMPTY_HASH
            for end in range(start + 1, len(letters) + (start > 0)):
                hashed = extend_hash(hashed, letters[end - 1])
                rank = rank_of(lexicon, letters[start:end], hashed)
                if rank == ABSENT:
                    continue
                score = lexicon.log10_prior[rank] - _SPACE_COST + scores[end]
                if score > scores[start]:
                    scores[start], parts[start], ends[start] = score, rank, end
        start, written = 0, starts[word]
        while start < len(letters) and scores[start] > -np.inf:
            ranks[written] = parts[start]
            start, written = ends[start], written + 1
        starts[word + 1] = written
    return Splits(ranks[: starts[count]], starts)


@kernel
def join_words(lexicon: Lexicon, words: Spellings, firsts: Integers, seconds: Integers) -> Integers:
    """The rank of each pair of words written as one, or ABSENT."""
    ranks = np.empty(len(firsts), np.int64)
    joined = np.empty(2 * LONGEST_WORD, np.int32)
    for pair in range(len(ranks)):
        length, hashed = 0, EMPTY_HASH
        for word in firsts[pair], seconds[pair]:
            for letter in letters_of(words, word):
                joined[length], hashed = letter, extend_hash(hashed, letter)
                length += 1
        ranks[pair] = rank_of(lexicon, joined[:length], hashed)
    return ranks
