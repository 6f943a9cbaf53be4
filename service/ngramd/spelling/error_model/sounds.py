"""Rough guesses at how words sound, so that `fisiks` finds `physics` and `there` finds `their`."""

import re
from typing import NamedTuple

import numpy as np

from ngramd.jit import Integers
from ngramd.spelling.lexicon.letters import Spellings, spell, without_accents
from ngramd.spelling.lexicon.words import hash_words

# A pattern and its replacement, applied in order to a text of one word a line.
SoundRules = list[tuple[re.Pattern[str], str]]


def sound_rules(*rules: tuple[str, str]) -> SoundRules:
    return [(re.compile(pattern), sound) for pattern, sound in rules]


# A language's rules write its long vowels with these capitals.
_TO_CONSONANTS = sound_rules(
    (r"\n[aeiouAEIOURQY]", "\nA"),
    (r"[aeiouAEIOURQYhw](?<!\n.)", ""),
    (r"(.)(?=\1)", ""),
)


class Sounds(NamedTuple):
    consonants: Spellings  # and one letter for any first vowel
    hashes: Integers  # two for each word: of its consonants, and of its whole sound


def sounds_of(words: Spellings, pronunciation: SoundRules) -> Sounds:
    whole = _rewrite(without_accents(words), pronunciation)
    texts = _rewrite(whole, _TO_CONSONANTS), whole
    consonants, spoken = (spell(text.split("\n")[1:-1]) for text in texts)
    return Sounds(consonants, np.column_stack([hash_words(consonants), hash_words(spoken)]))


def _rewrite(text: str, rules: SoundRules) -> str:
    for pattern, sound in rules:
        text = pattern.sub(sound, text)
    return text
