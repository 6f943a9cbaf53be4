"""Finding the two words of a bigram from its key.

Both factors of a key are odd, so multiplying by them can be undone. Guessing either word therefore
gives the other, and the guess is right if that is an id. Nearly every bigram has one common word,
so guessing those first takes thousands of steps for a key, however large the vocabulary is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.formats.kenlm.tables import SUFFIX_FACTOR, WORD_FACTOR, Keys, suffix_terms, word_terms
from ngramd.jit import Ids, helper, kernel
from ngramd.machine import u

NOT_FOUND = -1

_UNDO_SUFFIX, _UNDO_WORD = (u(pow(int(f), -1, 1 << 64)) for f in (SUFFIX_FACTOR, WORD_FACTOR))
_GUESSES_AT_ONCE = 128


class Guesses(NamedTuple):
    """Words in the order in which they are tried, with the low half of their two terms."""

    words: Ids
    as_first: NDArray[np.uint32]
    as_last: NDArray[np.uint32]
    vocabulary_size: int


def new_guesses(words: Ids) -> Guesses:
    padded = np.resize(words, len(words) + -len(words) % _GUESSES_AT_ONCE)
    return Guesses(
        words=padded,
        as_first=word_terms(padded).astype(np.uint32),
        as_last=suffix_terms(padded.astype(np.uint64)).astype(np.uint32),
        vocabulary_size=len(words),
    )


@helper
def _may_be_among(guesses: Guesses, start: int, key: np.uint64) -> bool:
    """Try some guesses in 32 bits and with no branch, which lets the loop be vectorised."""
    low, least = np.uint32(key), np.uint32(0xFFFFFFFF)
    for index in range(u(start), u(start + _GUESSES_AT_ONCE)):
        last = np.uint32((low ^ guesses.as_first[index]) * np.uint32(_UNDO_SUFFIX))
        after_first = np.uint32((low ^ guesses.as_last[index]) * np.uint32(_UNDO_WORD))
        least = min(least, min(last, after_first))
    return bool(least <= guesses.vocabulary_size)


@helper
def _find_words(guesses: Guesses, key: np.uint64) -> tuple[int, int]:
    size = u(guesses.vocabulary_size)
    for start in range(0, len(guesses.words), _GUESSES_AT_ONCE):
        if _may_be_among(guesses, start, key):
            for word in guesses.words[start : start + _GUESSES_AT_ONCE]:
                last = (key ^ u(word + 1) * WORD_FACTOR) * _UNDO_SUFFIX
                if last < size:
                    return np.int64(word), np.int64(last)  # type: ignore[return-value]
                first = (key ^ u(word) * SUFFIX_FACTOR) * _UNDO_WORD - u(1)
                if first < size:
                    return np.int64(first), np.int64(word)  # type: ignore[return-value]
    return NOT_FOUND, NOT_FOUND


@kernel
def find_bigrams(guesses: Guesses, keys: Keys) -> Ids:
    """For each key, a bigram that has it, or NOT_FOUND."""
    bigrams = np.empty((len(keys), 2), np.int32)
    for row, key in enumerate(keys):
        bigrams[row, 0], bigrams[row, 1] = _find_words(guesses, key)
    return bigrams
