"""The keys under which similar words meet.

Words within two edits of each other become the same once up to two letters are deleted from
each (Garbe's symmetric delete). Sound keys are filed in the same way, with one deletion.
"""

from ngramd.jit import Ids, Integers, helper
from ngramd.spelling.lexicon.hash_table import EMPTY_HASH, extend_hash
from ngramd.spelling.lexicon.letters import BASE

# Only a word's first letters are filed. The table stays small, and finds more than two edits.
_FILED_LETTERS = 8
MOST_KEYS = 2 * (1 + _FILED_LETTERS) + _FILED_LETTERS * (_FILED_LETTERS - 1) // 2

# The kinds of key, nearest first: whole, one letter deleted, the sound, two letters deleted, and
# the sound with one deleted.
KIND_BITS = 3
NEAR_KINDS = 3
_BY_SOUND = (0, 0, 1, 0, 1)
_DELETED = (0, 1, 0, 2, 1)
# What is left of a very short word says nothing about it.
_FEWEST_LEFT = (1, 1, 1, 2, 2)
# About the least that a candidate can cost if no nearer kind of key finds it.
LEAST_COST = (0.0, 0.0, 1.5, 2.5, 4.0)


@helper
def make_keys(letters: Ids, sound: Ids, keys: Integers, kinds: Integers) -> int:
    """Write a word's keys and their kinds, nearest first, and return how many there are."""
    count = 0
    for kind in range(len(_DELETED)):
        run = sound if _BY_SOUND[kind] else letters
        length, deleted = min(len(run), _FILED_LETTERS), _DELETED[kind]
        if length - deleted < _FEWEST_LEFT[kind]:
            continue
        for first in range(length if deleted > 0 else 1):
            for second in range(first if deleted > 1 else 1):
                hashed = EMPTY_HASH >> _BY_SOUND[kind]
                for i in range(length):
                    if not ((deleted > 0 and i == first) or (deleted > 1 and i == second)):
                        hashed = extend_hash(hashed, run[i] & BASE)
                keys[count], kinds[count] = hashed, kind
                count += 1
    return count
