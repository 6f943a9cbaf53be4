"""Finding the words that a typed word may stand for.

A candidate's score is its log10 prior, less the error model's cost of typing it so. The words that
share a key with the typed one are tried commonest first, until no rarer one could score enough.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Floats, Integers, helper, in_place_kernel, kernel
from ngramd.spelling.candidates.keys import KIND_BITS, LEAST_COST, MOST_KEYS, NEAR_KINDS, make_keys
from ngramd.spelling.error_model.distance import MASKS, count_edits, mark_letters
from ngramd.spelling.error_model.edit_costs import DIFFERENCE, ErrorModel, typing_cost
from ngramd.spelling.error_model.sounds import Sounds
from ngramd.spelling.lexicon.hash_table import VALUE, Table, make_table, places_of
from ngramd.spelling.lexicon.letters import LONGEST_WORD, Spellings, letters_of, with_edges
from ngramd.spelling.lexicon.words import Lexicon

CANDIDATE = np.dtype([("score", "f8"), ("rank", "i4"), ("difference", DIFFERENCE)])
# A row of CANDIDATE for each typed word, best first. Unused places score minus infinity.
Candidates = NDArray[Any]

_MOST_CANDIDATES = 16
_HIGHEST_COST = 10.0
# Candidates that score this much less than the best are dropped.
SPREAD = 3.5
_SEEN_SLOTS = 2048


class CandidateIndex(NamedTuple):
    """The words that may be suggested."""

    by_key: Table  # a value is a rank above the kind of its key
    sounds: Integers  # Sounds.hashes, by rank


class Typed(NamedTuple):
    """Words to find candidates for, which must score more than the word's floor."""

    spellings: Spellings
    sounds: Sounds
    floors: Floats


class _Scratch(NamedTuple):
    keys: Integers
    kinds: Integers
    masks: Integers
    seen: Integers  # the latest typed word and rank that were compared, by the rank's low bits
    grid: Floats
    candidate: Candidates


def make_candidate_index(
    words: Spellings, sounds: Sounds, ranks: Integers, fully_filed: int
) -> CandidateIndex:
    """File words, whose ranks are given. All but the first `fully_filed` get only their near keys.

    That takes a fifth of the room, and still finds them for any one edit and for their sound.
    """
    hashes = np.zeros((ranks.max(initial=0) + 1, 2), np.int64)
    hashes[ranks] = sounds.hashes
    hashes.flags.writeable = False
    return CandidateIndex(
        make_table(*_file_words(words, sounds.consonants, ranks, fully_filed)), hashes
    )


def no_candidates(words: int) -> Candidates:
    found = np.zeros((words, _MOST_CANDIDATES), CANDIDATE)
    found["score"] = -np.inf
    return found


def search(lexicon: Lexicon, index: CandidateIndex, errors: ErrorModel, typed: Typed) -> Candidates:
    found = no_candidates(len(typed.floors))
    scratch = _Scratch(
        keys=np.empty(MOST_KEYS, np.int64),
        kinds=np.empty(MOST_KEYS, np.int64),
        masks=np.empty(MASKS, np.int64),
        seen=np.full(_SEEN_SLOTS, -1),
        grid=np.empty((LONGEST_WORD + 3, LONGEST_WORD + 3)),
        candidate=np.zeros(1, CANDIDATE),
    )
    _search(lexicon, index, errors, typed, scratch, found)
    return found


@in_place_kernel
def _search(
    lexicon: Lexicon,
    index: CandidateIndex,
    errors: ErrorModel,
    typed: Typed,
    scratch: _Scratch,
    found: Candidates,
) -> None:
    candidate = scratch.candidate[0]
    for word in range(len(typed.floors)):
        letters = letters_of(typed.spellings, word)
        sound = letters_of(typed.sounds.consonants, word)
        floor, hashes = typed.floors[word], typed.sounds.hashes[word]
        mark_letters(letters, scratch.masks)
        for key in range(make_keys(letters, sound, scratch.keys, scratch.kinds)):
            for place in places_of(index.by_key, scratch.keys[key]):
                value = index.by_key.entries[place] & VALUE
                rank, kind = value >> KIND_BITS, value & ((1 << KIND_BITS) - 1)
                limit = min(lexicon.log10_prior[rank] - floor, _HIGHEST_COST)
                if limit <= LEAST_COST[scratch.kinds[key]]:
                    break  # The words that follow are rarer still.
                pair = word << 32 | rank
                if limit <= LEAST_COST[kind] or scratch.seen[rank % _SEEN_SLOTS] == pair:
                    continue
                scratch.seen[rank % _SEEN_SLOTS] = pair
                cost = typing_cost(
                    errors,
                    with_edges(lexicon.spellings, rank),
                    with_edges(typed.spellings, word),
                    count_edits(scratch.masks, len(letters), letters_of(lexicon.spellings, rank)),
                    _likeness(index.sounds[rank], hashes),
                    limit,
                    scratch.grid,
                    candidate.difference,
                )
                if cost < limit:
                    candidate.rank, candidate.score = rank, lexicon.log10_prior[rank] - cost
                    floor = max(floor, _keep(found[word], candidate))


@helper
def _likeness(one: Integers, other: Integers) -> int:
    return int(one[0] == other[0]) + int(one[1] == other[1])


@helper
def _keep(row: Candidates, candidate: Any) -> float:
    """Put a candidate in its place in a row. Returns the score that later ones must beat."""
    for place in range(len(row)):
        if row[place].rank == candidate.rank and row[place].score > -np.inf:
            return -np.inf
    place = len(row) - 1
    while place > 0 and row[place - 1].score < candidate.score:
        row[place] = row[place - 1]
        place -= 1
    row[place] = candidate
    return float(max(row[0].score - SPREAD, row[-1].score))


@kernel
def _file_words(
    words: Spellings, sounds: Spellings, ranks: Integers, fully_filed: int
) -> tuple[Integers, Integers]:
    """Every key of every word, and the value to file under it."""
    keys = np.empty(len(ranks) * MOST_KEYS, np.int64)
    values = np.empty(len(keys), np.int64)
    count = 0
    for word, rank in enumerate(ranks):
        letters, sound = letters_of(words, word), letters_of(sounds, word)
        for _ in range(make_keys(letters, sound, keys[count:], values[count:])):
            if word >= fully_filed and values[count] >= NEAR_KINDS:
                break
            values[count] |= rank << KIND_BITS
            count += 1
    return keys[:count], values[:count]
