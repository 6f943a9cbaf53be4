"""Finding the words that a typed word may stand for.

Words within two edits of each other become the same once up to two letters are deleted from
each, so a table of such deletions finds them (Garbe's symmetric delete). Sound keys are filed in
the same way, with one deletion. A candidate's promise is its log10 frequency less its edit cost.
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats, Ids, Integers, helper, kernel
from ngramd.spelling.error_model import LONGEST_WORD, ErrorModel, edit_cost
from ngramd.spelling.letters import BASE, Spellings, letters_of, with_edges
from ngramd.spelling.lexicon import Lexicon, hash_of
from ngramd.spelling.tables import (
    VALUE,
    Table,
    places_of,
    entry,
    extend_hash,
    make_table,
)

# Only a word's first letters are filed. The table stays small, and finds more than two edits.
_FILED_LETTERS = 8
_MOST_KEYS = 2 * (1 + _FILED_LETTERS) + _FILED_LETTERS * (_FILED_LETTERS - 1) // 2
_SOUND_SEED = 2

# How a key was made, and about the least that a candidate found only by such a key can cost.
_WHOLE, _ONE_DELETED, _SOUND, _TWO_DELETED, _NEAR_SOUND = range(5)
_LEAST_COST = (0.5, 0.8, 2.0, 2.5, 4.0)
_KIND_BITS = 3
# What is left of a very short word after deletions says nothing about it.
_FEWEST_LEFT = (1, 1, 1, 2, 2)

# A word that sounds like the typed one pays this share of its edits' cost.
SOUND_ALIKE = 0.8
_HIGHEST_COST = 9.0
# Candidates with this much less promise than the best are dropped.
_SPREAD = 4.0
_SEEN_SLOTS = 4096


class Candidates(NamedTuple):
    """A row for each typed word, most promising first. Unused places have infinite cost."""

    ranks: Ids
    costs: Floats


class Suggestible(NamedTuple):
    """The words that may be suggested."""

    by_key: Table
    sounds: Integers  # the hash of each rank's sound key


def make_suggestible(words: Spellings, sounds: Spellings, ranks: Integers) -> Suggestible:
    """File words, whose ranks are given in rising order, under all their keys."""
    sound_hashes = np.zeros(ranks.max(initial=0) + 1, np.int64)
    table = make_table(_entries(words, sounds, ranks, sound_hashes))
    sound_hashes.flags.writeable = False
    return Suggestible(table, sound_hashes)


@kernel
def search(
    lexicon: Lexicon,
    suggestible: Suggestible,
    errors: ErrorModel,
    typed: Spellings,
    sounds: Spellings,
    floors: Floats,
    width: int,
) -> Candidates:
    """Up to `width` candidates for each typed word, with more promise than the word's floor."""
    ranks = np.zeros((len(floors), width), np.int32)
    costs = np.full((len(floors), width), np.inf)
    keys, kinds = np.empty(_MOST_KEYS, np.int64), np.empty(_MOST_KEYS, np.int64)
    grid = np.empty((LONGEST_WORD + 3, LONGEST_WORD + 3))
    seen = np.full(_SEEN_SLOTS, -1)
    for word in range(len(floors)):
        letters, floor = with_edges(typed, word), floors[word]
        sound = hash_of(letters_of(sounds, word))
        for key in range(_make_keys(letters[1:-1], letters_of(sounds, word), keys, kinds)):
            for place in places_of(suggestible.by_key, keys[key]):
                found = suggestible.by_key.entries[place]
                rank, kind = (found & VALUE) >> _KIND_BITS, found & ((1 << _KIND_BITS) - 1)
                limit = min(lexicon.log10_frequency[rank] - floor, _HIGHEST_COST)
                if limit <= _LEAST_COST[kinds[key]]:
                    break  # the words that follow are rarer still
                if limit <= _LEAST_COST[kind] or seen[rank % _SEEN_SLOTS] == word << 32 | rank:
                    continue
                seen[rank % _SEEN_SLOTS] = word << 32 | rank
                share = SOUND_ALIKE if suggestible.sounds[rank] == sound else 1.0
                meant = with_edges(lexicon.spellings, rank)
                cost = edit_cost(errors, meant, letters, limit / share, grid)
                if 0 < cost < limit / share:
                    floor = max(floor, _keep(lexicon, ranks[word], costs[word], rank, share * cost))
    return Candidates(ranks, costs)


@helper
def _keep(lexicon: Lexicon, ranks: Ids, costs: Floats, rank: int, cost: float) -> float:
    """Put a candidate in its place in a row. Returns the promise that later ones must beat."""
    frequency = lexicon.log10_frequency
    for place in range(len(ranks)):
        if ranks[place] == rank and costs[place] < np.inf:
            return -np.inf
    place = len(ranks) - 1
    while place > 0 and frequency[ranks[place - 1]] - costs[place - 1] < frequency[rank] - cost:
        ranks[place], costs[place] = ranks[place - 1], costs[place - 1]
        place -= 1
    ranks[place], costs[place] = rank, cost
    return float(max(frequency[ranks[0]] - costs[0] - _SPREAD, frequency[ranks[-1]] - costs[-1]))


@helper
def _make_keys(letters: Ids, sound: Ids, keys: Integers, kinds: Integers) -> int:
    """Write a word's keys and their kinds, nearest first, and return how many there are."""
    filed, filed_sounds = min(len(letters), _FILED_LETTERS), min(len(sound), _FILED_LETTERS)
    count = 0
    for kind in range(_NEAR_SOUND + 1):
        by_sound = kind in (_SOUND, _NEAR_SOUND)
        run, seed = (sound[:filed_sounds], _SOUND_SEED) if by_sound else (letters[:filed], 1)
        deleted = 2 if kind == _TWO_DELETED else int(kind in (_ONE_DELETED, _NEAR_SOUND))
        if len(run) - deleted < _FEWEST_LEFT[kind]:
            continue
        for first in range(len(run) if deleted else 1):
            for second in range(first if deleted == 2 else 1):
                hashed = seed
                for i in range(len(run)):
                    if not ((deleted > 0 and i == first) or (deleted == 2 and i == second)):
                        hashed = extend_hash(hashed, run[i] & BASE)
                keys[count], kinds[count] = hashed, kind
                count += 1
    return count


@kernel
def _entries(words: Spellings, sounds: Spellings, ranks: Integers, hashes: Integers) -> Integers:
    entries = np.empty(len(ranks) * _MOST_KEYS, np.int64)
    keys, kinds = np.empty(_MOST_KEYS, np.int64), np.empty(_MOST_KEYS, np.int64)
    count = 0
    for word in range(len(ranks)):
        hashes[ranks[word]] = hash_of(letters_of(sounds, word))
        for key in range(_make_keys(letters_of(words, word), letters_of(sounds, word), keys, kinds)):
            entries[count] = entry(keys[key], ranks[word] << _KIND_BITS | kinds[key])
            count += 1
    return entries[:count]
