"""The stretches of an unspaced text that might be words, judged without their context."""

import re
from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Flags, Floats, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.spelling.lexicon.hash_table import EMPTY_HASH, extend_hash
from ngramd.spelling.lexicon.letters import EDGE
from ngramd.spelling.lexicon.new_words import log10_letter
from ngramd.spelling.lexicon.words import ABSENT, Lexicon, rank_of

LONGEST_SUBSTRING = 32
# A stretch is kept if the best split that has it is within this much of the best of all, in log10.
_MARGIN = 5.0
# The model of letters knows no numbers, in which each digit is about this likely.
_LOG10_DIGIT = -1.0

# What lies between two letters. No word crosses a SPACE, and only a known word crosses a CHANGE,
# which is from letters to digits or beside a symbol. A BOND is inside a number or a character.
PLAIN, CAPITAL, BOND, CHANGE, SPACE = range(5)
CUT_WEIGHTS = np.array([0.0, 2.0, -20.0, 0.0, 0.0])

_OTHER, _SMALL, _CAPITAL, _DIGIT, _BLANK = range(5)
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,:](?=\d)")


class Substrings(NamedTuple):
    """Cell [start, n] is about the n + 1 letters from `start`."""

    scores: Floats  # log10, without context
    tokens: Ids  # ABSENT for a new word


def new_substrings(size: int) -> Substrings:
    shape = size, LONGEST_SUBSTRING
    return Substrings(np.full(shape, -np.inf), np.full(shape, ABSENT, np.int32))


def gaps_in(line: str, offsets: Integers) -> Bytes:
    """What precedes each folded letter, whose places in the line are given, and the line's end."""
    line = _INSIDE_NUMBER.sub("0", line)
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


@in_place_kernel
def score_as_new(
    letter_counts: Integers, log10_rate: float, letters: Ids, gaps: Bytes, cells: Substrings
) -> None:
    """Score every stretch as a new word. `letters` ends with an EDGE, and may go past the cells."""
    for start in range(len(cells.scores)):
        so_far = log10_rate
        for end in range(
            start + 1, start + 1 + LONGEST_SUBSTRING * (not _is_blank(letters[start]))
        ):
            letter = log10_letter(letter_counts, letters[start : end - 1], letters[end - 1])
            ending = log10_letter(letter_counts, letters[start:end], EDGE)
            if gaps[end - 1] == BOND or gaps[end] == BOND:
                letter, ending = max(letter, _LOG10_DIGIT), max(ending, _LOG10_DIGIT)
            so_far += letter
            cells.scores[start, end - start - 1] = so_far + ending + CUT_WEIGHTS[gaps[end]]
            if gaps[end] == SPACE or gaps[end] == CHANGE:
                break


@in_place_kernel
def score_known(
    lexicon: Lexicon,
    log10_weight: float,
    to_mixture: Ids,
    letters: Ids,
    gaps: Bytes,
    cells: Substrings,
) -> None:
    """Score the stretches that are words of a model, unless they are commoner in another."""
    for start in range(len(cells.scores)):
        hashed = EMPTY_HASH
        for last in range(LONGEST_SUBSTRING * (not _is_blank(letters[start]))):
            hashed, gap = extend_hash(hashed, letters[start + last]), gaps[start + last + 1]
            rank = rank_of(lexicon, hashed)
            if rank != ABSENT:
                entry = lexicon.entries[rank]
                score = entry.log10_frequency + log10_weight + CUT_WEIGHTS[gap]
                if cells.tokens[start, last] == ABSENT or score > cells.scores[start, last]:
                    cells.scores[start, last], cells.tokens[start, last] = score, entry.token
                    if len(to_mixture):
                        cells.tokens[start, last] = to_mixture[entry.token]
            if gap == SPACE:
                break


@kernel
def on_likely_splits(scores: Floats, letters: Ids) -> Flags:
    """Whether each stretch is on one of nearly the best splits of its run of letters."""
    size = len(letters)
    # The best score up to each place and on from it, within its run of letters.
    before, after = np.full(size + 1, -np.inf), np.full(size + 1, -np.inf)
    for start in range(size):
        if start == 0 or _is_blank(letters[start - 1]):
            before[start] = 0.0
        for end in range(start + 1, min(start + LONGEST_SUBSTRING + 1, size)):
            before[end] = max(before[end], before[start] + scores[start, end - start - 1])
    kept = np.zeros(scores.shape, np.bool_)
    best = 0.0
    for start in range(size - 1, -1, -1):
        if _is_blank(letters[start]):
            after[start], best = 0.0, before[start]
        for end in range(start + 1, min(start + LONGEST_SUBSTRING + 1, size)):
            onward = scores[start, end - start - 1] + after[end]
            after[start] = max(after[start], onward)
            kept[start, end - start - 1] = before[start] + onward > best - _MARGIN
    return kept


@helper
def _is_blank(letter: int) -> bool:
    return letter == EDGE or letter == ord(" ")
