"""Finding the words that a typed word may stand for.

A word's standing is its log10 frequency, lowered if it is rare. A candidate's promise is its
standing less the cost of typing it so.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Flags, Floats, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.spelling.distance import MASKS, count_edits, mark_letters
from ngramd.spelling.error_model import LONGEST_WORD, TRAITS, ErrorModel, typing_cost
from ngramd.spelling.keys import KIND_BITS, LEAST_COST, MOST_KEYS, make_keys
from ngramd.spelling.letters import Spellings, letters_of, with_edges
from ngramd.spelling.lexicon import Lexicon
from ngramd.spelling.sounds import Sounds
from ngramd.spelling.tables import VALUE, Table, make_table, places_of

CANDIDATES = 16

_HIGHEST_COST = 10.0
# Candidates with this much less promise than the best are dropped.
_SPREAD = 3.5
_SEEN_SLOTS = 2048


class Suggestible(NamedTuple):
    """The words that may be suggested."""

    by_key: Table  # a value is a rank above the kind of its key
    sounds: Integers  # Sounds.hashes, by rank


class Typed(NamedTuple):
    """Words to find candidates for, which must have more promise than the word's floor."""

    spellings: Spellings
    sounds: Sounds
    floors: Floats


class Candidates(NamedTuple):
    """A row for each typed word, most promising first. Unused places have infinite cost."""

    ranks: Ids
    costs: Floats
    traits: Bytes  # the error model's TRAITS, in a third dimension

    def put(self, rows: Flags | Integers, source: "Candidates", source_rows: Integers) -> None:
        self.ranks[rows], self.costs[rows] = source.ranks[source_rows], source.costs[source_rows]
        self.traits[rows] = source.traits[source_rows]


class _Scratch(NamedTuple):
    keys: Integers
    kinds: Integers
    masks: Integers
    seen: Integers  # the latest typed word and rank that were compared, by the rank's low bits
    grid: Floats
    traits: Bytes


def make_suggestible(words: Spellings, sounds: Sounds, ranks: Integers) -> Suggestible:
    """File words, whose ranks are given, under all their keys."""
    hashes = np.zeros((ranks.max(initial=0) + 1, 2), np.int64)
    hashes[ranks] = sounds.hashes
    hashes.flags.writeable = False
    return Suggestible(make_table(*_file_words(words, sounds.consonants, ranks)), hashes)


def no_candidates(words: int) -> Candidates:
    shape = words, CANDIDATES
    traits = np.zeros((*shape, len(TRAITS)), np.uint8)
    return Candidates(np.zeros(shape, np.int32), np.full(shape, np.inf), traits)


def search(
    lexicon: Lexicon, suggestible: Suggestible, errors: ErrorModel, typed: Typed
) -> Candidates:
    found = no_candidates(len(typed.floors))
    scratch = _Scratch(
        keys=np.empty(MOST_KEYS, np.int64),
        kinds=np.empty(MOST_KEYS, np.int64),
        masks=np.empty(MASKS, np.int64),
        seen=np.full(_SEEN_SLOTS, -1),
        grid=np.empty((LONGEST_WORD + 3, LONGEST_WORD + 3)),
        traits=np.empty(len(TRAITS), np.uint8),
    )
    _search(lexicon, suggestible, errors, typed, scratch, found)
    return found


def suspicion(lexicon: Lexicon, found: Candidates, log10_frequency: Floats) -> Floats:
    """By how much each word is rarer than typos of its best candidate would be, in log10."""
    promise = lexicon.standing[found.ranks[:, 0]] - found.costs[:, 0]
    return np.maximum(promise - log10_frequency, 0)


@in_place_kernel
def _search(
    lexicon: Lexicon,
    suggestible: Suggestible,
    errors: ErrorModel,
    typed: Typed,
    scratch: _Scratch,
    found: Candidates,
) -> None:
    for word in range(len(typed.floors)):
        letters, sound = (
            letters_of(typed.spellings, word),
            letters_of(typed.sounds.consonants, word),
        )
        floor, hashes = typed.floors[word], typed.sounds.hashes[word]
        mark_letters(letters, scratch.masks)
        for key in range(make_keys(letters, sound, scratch.keys, scratch.kinds)):
            for place in places_of(suggestible.by_key, scratch.keys[key]):
                value = suggestible.by_key.entries[place] & VALUE
                rank, kind = value >> KIND_BITS, value & ((1 << KIND_BITS) - 1)
                limit = min(lexicon.standing[rank] - floor, _HIGHEST_COST)
                if limit <= LEAST_COST[scratch.kinds[key]]:
                    break  # the words that follow are rarer still
                pair = word << 32 | rank
                if limit <= LEAST_COST[kind] or scratch.seen[rank % _SEEN_SLOTS] == pair:
                    continue
                scratch.seen[rank % _SEEN_SLOTS] = pair
                cost = typing_cost(
                    errors,
                    with_edges(lexicon.spellings, rank),
                    with_edges(typed.spellings, word),
                    count_edits(scratch.masks, len(letters), letters_of(lexicon.spellings, rank)),
                    _likeness(suggestible.sounds[rank], hashes),
                    limit,
                    scratch.grid,
                    scratch.traits,
                )
                if cost < limit:
                    beaten = _keep(lexicon.standing, found, word, rank, cost, scratch.traits)
                    floor = max(floor, beaten)


@helper
def _likeness(one: Integers, other: Integers) -> int:
    return int(one[0] == other[0]) + int(one[1] == other[1])


@helper
def _keep(
    standing: Floats, found: Candidates, row: int, rank: int, cost: float, traits: Bytes
) -> float:
    """Put a candidate in its place in a row. Returns the promise that later ones must beat."""
    ranks, costs = found.ranks[row], found.costs[row]
    for place in range(len(ranks)):
        if ranks[place] == rank and costs[place] < np.inf:
            return -np.inf
    place = len(ranks) - 1
    while place > 0 and standing[ranks[place - 1]] - costs[place - 1] < standing[rank] - cost:
        ranks[place], costs[place] = ranks[place - 1], costs[place - 1]
        _copy(found.traits[row, place - 1], found.traits[row, place])
        place -= 1
    ranks[place], costs[place] = rank, cost
    _copy(traits, found.traits[row, place])
    return float(max(standing[ranks[0]] - costs[0] - _SPREAD, standing[ranks[-1]] - costs[-1]))


@helper
def _copy(source: Bytes, target: Bytes) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def _file_words(words: Spellings, sounds: Spellings, ranks: Integers) -> tuple[Integers, Integers]:
    """Every key of every word, and the value to file under it."""
    keys = np.empty(len(ranks) * MOST_KEYS, np.int64)
    values = np.empty(len(keys), np.int64)
    count = 0
    for word, rank in enumerate(ranks):
        letters, sound = letters_of(words, word), letters_of(sounds, word)
        for _ in range(make_keys(letters, sound, keys[count:], values[count:])):
            values[count] |= rank << KIND_BITS
            count += 1
    return keys[:count], values[:count]
