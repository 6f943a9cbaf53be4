"""The stretches of an unspaced text that might be words, judged without their context."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Floats, Ids, Integers, helper, kernel
from ngramd.spelling.lexicon.hash_table import EMPTY_HASH, extend_hash
from ngramd.spelling.lexicon.letters import EDGE
from ngramd.spelling.lexicon.new_words import log10_letter
from ngramd.spelling.lexicon.words import ABSENT, Lexicon, rank_of

LONGEST_SUBSTRING = 32
# A stretch is kept if the best split that has it is within this much of the best of all, in log10.
_MARGIN = 5.0

# What lies between two letters. No word crosses a SPACE, and only a known word crosses a CHANGE,
# which is from letters to digits or beside a symbol. A BOND is inside a number or a character.
PLAIN, CAPITAL, BOND, CHANGE, SPACE = range(5)
_CUT_WEIGHTS = (0.0, 2.0, -20.0, 0.0, 0.0)

_OTHER, _SMALL, _CAPITAL, _DIGIT, _BLANK = range(5)


class Substrings(NamedTuple):
    """A weight is a log10 factor to go with the model's probability of the word, or of <unk>."""

    starts: Integers
    ends: Integers
    ranks: Integers
    weights: Floats


def gaps_in(line: str, offsets: Integers) -> Bytes:
    """What precedes each folded letter, whose places in the line are given, and the line's end."""
    kind_of = {ord(character): _kind(character) for character in set(line)}
    after = np.frombuffer((line + " ").translate(kind_of | {32: _BLANK}).encode(), np.uint8)[
        offsets
    ]
    before = np.append(_BLANK, after[:-1])
    rules = [
        (np.diff(offsets, prepend=-1) == 0, BOND),
        ((before == _BLANK) | (after == _BLANK), SPACE),
        ((before == _DIGIT) & (after == _DIGIT), BOND),
        (np.isin(before, (_OTHER, _DIGIT)) | np.isin(after, (_OTHER, _DIGIT)), CHANGE),
        ((before == _SMALL) & (after == _CAPITAL), CAPITAL),
    ]
    return np.select([test for test, _ in rules], [gap for _, gap in rules], PLAIN).astype(np.uint8)


def _kind(character: str) -> int:
    if character.isalpha() or character in "'’":
        return _CAPITAL if character.isupper() else _SMALL
    return _DIGIT if character.isdecimal() else _BLANK if character.isspace() else _OTHER


@kernel
def likely_substrings(
    lexicon: Lexicon, letter_counts: Integers, letters: Ids, gaps: Bytes, log10_new_rate: float
) -> Substrings:
    """The stretches on nearly the best splits by word frequency. `letters` ends with an EDGE."""
    size = len(letters)
    # By start and length less one: the stretch's rank, and its score without context.
    ranks = np.empty((size, LONGEST_SUBSTRING), np.int32)
    scores = np.full((size, LONGEST_SUBSTRING), -np.inf)
    for start in range(size):
        if not _is_blank(letters[start]):
            rest, row = letters[start:], scores[start]
            _score_words(
                lexicon, letter_counts, rest, gaps[start:], log10_new_rate, ranks[start], row
            )

    # The best score up to each place and on from it, within its run of letters.
    before, after = np.full(size + 1, -np.inf), np.full(size + 1, -np.inf)
    for start in range(size):
        if start == 0 or _is_blank(letters[start - 1]):
            before[start] = 0.0
        for end in range(start + 1, min(start + LONGEST_SUBSTRING + 1, size)):
            before[end] = max(before[end], before[start] + scores[start, end - start - 1])
    kept = np.zeros(scores.shape, np.bool_)
    count, best = 0, 0.0
    for start in range(size - 1, -1, -1):
        if _is_blank(letters[start]):
            after[start], best = 0.0, before[start]
        for end in range(start + 1, min(start + LONGEST_SUBSTRING + 1, size)):
            onward = scores[start, end - start - 1] + after[end]
            after[start] = max(after[start], onward)
            if before[start] + onward > best - _MARGIN:
                kept[start, end - start - 1] = True
                count += 1

    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    found = Substrings(starts, ends, np.empty(count, np.int64), np.empty(count))
    count = 0
    for start in range(size):
        for last in range(LONGEST_SUBSTRING):
            if kept[start, last]:
                rank = ranks[start, last]
                frequency = 0.0 if rank == ABSENT else lexicon.log10_frequency[rank]
                starts[count], ends[count] = start, start + last + 1
                found.ranks[count], found.weights[count] = rank, scores[start, last] - frequency
                count += 1
    return found


@helper
def _score_words(
    lexicon: Lexicon,
    letter_counts: Integers,
    letters: Ids,
    gaps: Bytes,
    log10_new_rate: float,
    ranks: Ids,
    scores: Floats,
) -> None:
    """Fill in the rank and score of each word that could start these letters."""
    hashed, as_new = EMPTY_HASH, log10_new_rate
    for last in range(LONGEST_SUBSTRING):
        hashed = extend_hash(hashed, letters[last])
        word, gap = letters[: last + 1], gaps[last + 1]
        as_new += log10_letter(letter_counts, letters[:last], letters[last])
        ranks[last] = rank_of(lexicon, word, hashed)
        if ranks[last] == ABSENT:
            scores[last] = as_new + log10_letter(letter_counts, word, EDGE)
        else:
            scores[last] = lexicon.log10_frequency[ranks[last]]
        scores[last] += _CUT_WEIGHTS[gap]
        if gap == SPACE:
            break
        if gap == CHANGE:
            as_new = -np.inf


@helper
def _is_blank(letter: int) -> bool:
    return letter == EDGE or letter == ord(" ")
