"""A reading is one guess at what a typed word stands for: itself, another word, or several."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramd.jit import Floats, Integers, kernel
from ngramd.spelling.candidates.search import Candidates
from ngramd.spelling.error_model.edit_costs import DIFFERENCE
from ngramd.spelling.lexicon.words import ENTRY, Entries, Lexicon

# What a reading does. A join reads a token and the one before it as one word.
KEEP, RESPELL, SPLIT, HYPHENATE, JOIN = range(5)
EVERY_TEXT = -1

READING = np.dtype(
    [
        ("action", "u1"),
        ("size", "u1"),  # how many words it has
        ("owner", "i4"),  # the form that it is a reading of, or for a join the second token
        ("text", "i4"),  # the one text that offers it, or EVERY_TEXT
        ("difference", DIFFERENCE),
    ]
)
Records = NDArray[Any]


class Readings(NamedTuple):
    """Some READING records, and the words of each in turn."""

    records: Records
    words: Entries


def concatenate(parts: Sequence[Readings]) -> Readings:
    # Joining the bytes is many times quicker than concatenating arrays of records.
    records = bytearray().join([part.records.tobytes() for part in parts])
    words = bytearray().join([part.words.tobytes() for part in parts])
    return Readings(np.frombuffer(records, READING), np.frombuffer(words, ENTRY))


def as_typed(words: Entries) -> Readings:
    records = np.zeros(len(words), READING)
    records["size"], records["owner"], records["text"] = 1, np.arange(len(words)), EVERY_TEXT
    return Readings(records, words)


@kernel
def respellings(
    lexicon: Lexicon, found: Candidates, owners: Integers, typed: Entries, text: int, best: Floats
) -> tuple[Records, Entries]:
    """The candidates in each row, as readings of its owner, whose `best` score is raised to them.

    Only the hashes of their words are filled in.
    """
    records, words = np.zeros(found.size, READING), np.zeros(found.size, ENTRY)
    count = 0
    for row, owner in enumerate(owners):
        for candidate in found[row]:
            if candidate.score == -np.inf:
                break
            hashed = lexicon.entries[candidate.rank].hash
            if hashed != typed[owner].hash:
                reading, words[count].hash = records[count], hashed
                reading.action, reading.size, reading.owner, reading.text = RESPELL, 1, owner, text
                reading.difference = candidate.difference
                best[owner] = max(best[owner], candidate.score)
                count += 1
    return records[:count], words[:count]
