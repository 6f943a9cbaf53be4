"""A lexicon: the folded words of a model or a list, numbered from the commonest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Floats, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.spelling.lexicon.hash_table import (
    EMPTY_HASH,
    VALUE,
    Table,
    extend_hash,
    make_table,
    places_of,
)
from ngramd.spelling.lexicon.letters import Spellings, letters_of

ABSENT = -1

# All that is known of a word. For one that no lexicon has, all is zero but the hash and length.
ENTRY = np.dtype(
    [
        ("hash", "i8"),
        ("log10_frequency", "f4"),
        ("log10_count", "f4"),  # how much commoner it is than the model's rarest words
        ("token", "i4"),  # its id, if it is in the model
        ("capital_token", "i4"),  # that of `The`, where the model tells it from `the`
        ("rank", "i4"),
        ("source", "i4"),  # which of the speller's lexicons that rank is in
        ("length", "u1"),
        ("region", "i1"),  # the one region that spells it so, or 0
        ("in_model", "?"),
        ("variant", "?"),  # another spelling of the model's word, whose token it shares
        ("accepted", "?"),  # a dictionary or a list of words has it
        ("refused", "?"),  # the model has it, but the dictionary for its language does not
        ("in_glossary", "?"),
        ("name", "?"),  # it is nearly always written with a capital
        ("suggestible", "?"),
    ]
)
Entries = NDArray[Any]

_RARE = -5.0
# Writers mean a rare word even less often than its frequency says: by this power of its rarity.
_RARITY_PENALTY = 0.64


class Lexicon(NamedTuple):
    """A word's number here is its rank."""

    spellings: Spellings
    entries: Entries
    log10_prior: Floats  # of being meant, which never rises with the rank
    ranks: Table  # by hash


def new_entries(words: Spellings) -> Entries:
    entries = np.zeros(len(words.starts) - 1, ENTRY)
    _identify(words, entries)
    return entries


def make_lexicon(words: Spellings, entries: Entries) -> Lexicon:
    """The lexicon of distinct words, given commonest first."""
    entries["rank"] = ranks = np.arange(len(entries))
    frequencies = entries["log10_frequency"].astype(np.float64)
    log10_prior = frequencies - _RARITY_PENALTY * np.maximum(_RARE - frequencies, 0)
    entries.flags.writeable = log10_prior.flags.writeable = False
    return Lexicon(words, entries, log10_prior, make_table(entries["hash"], ranks))


@helper
def rarity(entry: Any) -> float:
    """By how many tenfolds a word is rarer than those that most writers use."""
    return float(max(_RARE - entry.log10_frequency, 0.0))


@in_place_kernel
def _identify(words: Spellings, entries: Entries) -> None:
    for word, entry in enumerate(entries):
        letters = letters_of(words, word)
        entry.hash, entry.length = hash_of(letters), min(len(letters), 255)


@kernel
def has_word_starting(lexicon: Lexicon, prefix: Ids) -> bool:
    for rank, entry in enumerate(lexicon.entries):
        letters, shared = letters_of(lexicon.spellings, rank), 0
        while shared < min(len(prefix), len(letters)) and prefix[shared] == letters[shared]:
            shared += 1
        if shared == len(prefix) and entry.suggestible:
            return True
    return False


@helper
def rank_of(lexicon: Lexicon, hashed: int) -> int:
    """The rank of the word with this hash, or ABSENT. Words are told apart by all 64 bits."""
    for place in places_of(lexicon.ranks, hashed):
        rank: int = lexicon.ranks.entries[place] & VALUE
        if lexicon.entries[rank].hash == hashed:
            return rank
    return ABSENT


@helper
def hash_of(letters: Ids) -> int:
    hashed = EMPTY_HASH
    for letter in letters:
        hashed = extend_hash(hashed, letter)
    return hashed


@kernel
def hash_words(words: Spellings) -> Integers:
    hashes = np.empty(len(words.starts) - 1, np.int64)
    for word in range(len(hashes)):
        hashes[word] = hash_of(letters_of(words, word))
    return hashes
