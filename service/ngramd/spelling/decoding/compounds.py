"""Guessing the compound that a long misspelt word stands for, which no index can list."""

import unicodedata
from collections.abc import Iterator

import numpy as np

from ngramd.pacing import checkpoint
from ngramd.spelling.dictionary.dictionary import Dictionary
from ngramd.spelling.index.model_index import accepts_in_any_case
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.words import new_entries

_SHORTEST_PART = 4
# The letters that may link two parts, and what it costs to have left one out.
_LINKS, _LINK_COST = ("s", "n", "e"), 1.5
_LEAST_PART_SCORE = -12.0
_ACCENT_SCORE = -11.0  # about that of a good guess from two parts
_CANDIDATES_A_PART = 3
# Asking a dictionary is slow, so only the likeliest guesses are put to it.
_MOST_GUESSES = 12


def compound_candidates(sources: Sources, dictionary: Dictionary, word: str) -> list[str]:
    """The right compounds that have one of a word's two halves as it is, and the other mended."""
    guesses = sorted(_guesses(sources, word), reverse=True)
    right = []
    for guess in list(dict.fromkeys(guess for _, guess in guesses if guess != word))[
        :_MOST_GUESSES
    ]:
        checkpoint()
        if accepts_in_any_case(dictionary, guess):
            right.append(guess)
    return right


def _guesses(sources: Sources, word: str) -> Iterator[tuple[float, str]]:
    """Each guess, after its score: the log10 frequencies of its parts, less the cost of edits."""
    # A part that is no word alone cannot be looked up, but its accents can still be tried.
    for place, letter in enumerate(word):
        for other in sources.main.alphabet - {letter}:
            if _bare(other) == _bare(letter):
                score = _ACCENT_SCORE - (letter == _bare(letter))
                yield score, word[:place] + other + word[place + 1 :]
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        head, tail = word[:cut], word[cut:]
        entries = sources.describe(new_entries(spell([head, head[:-1], tail])))
        scores = np.where(entries["accepted"], entries["log10_frequency"], -np.inf).tolist()
        head_score, tail_score = (
            max(scores[0], scores[1] if head[-1] in _LINKS else -np.inf),
            scores[2],
        )
        if head_score > -np.inf:
            yield from ((head_score + score, head + part) for score, part in _mended(sources, tail))
        if tail_score > -np.inf:
            for score, part in _mended(sources, head):
                yield tail_score + score, part + tail
                yield from ((tail_score + score - _LINK_COST, part + s + tail) for s in _LINKS)


def _bare(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def _mended(sources: Sources, part: str) -> Iterator[tuple[float, str]]:
    """A part's best candidates, and the part itself if it is a word."""
    checkpoint()
    [entry] = sources.describe(new_entries(spell([part])))
    if entry["accepted"]:
        yield float(entry["log10_frequency"]), part
    for index in sources.main.index.words, *sources.main.dictionaries.indexes:
        [found] = index.search(sources.main.profile, [part], np.array([_LEAST_PART_SCORE]))
        for candidate in found[:_CANDIDATES_A_PART]:
            if candidate["score"] > -np.inf:
                yield float(candidate["score"]), index.spelling(candidate["rank"]).lower()
