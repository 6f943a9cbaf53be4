"""Counting the edits between two words, a whole column at a time in the bits of an integer.

This is Myers' algorithm with Hyyrö's extension to swapped letters. Accents are not counted.
"""

from ngramd.jit import Ids, Integers, helper

MASKS = 256


@helper
def mark_letters(word: Ids, masks: Integers) -> None:
    """For each letter's low byte, set a bit for each place where the word has it."""
    for letter in range(MASKS):
        masks[letter] = 0
    for place in range(len(word)):
        masks[word[place] & (MASKS - 1)] |= 1 << place


@helper
def count_edits(masks: Integers, length: int, other: Ids) -> int:
    """The fewest edits from the marked word, of 1 to 62 letters, to another."""
    edits, last = length, length - 1
    rises, falls, level, previous = -1, 0, 0, 0
    for letter in other:
        matches = masks[letter & (MASKS - 1)]
        swapped = ((~level & matches) << 1) & previous
        level = (((matches & rises) + rises) ^ rises) | matches | falls | swapped
        gains, losses = falls | ~(level | rises), level & rises
        edits += (gains >> last & 1) - (losses >> last & 1)
        gains = gains << 1 | 1
        rises, falls, previous = losses << 1 | ~(level | gains), level & gains, matches
    return edits
