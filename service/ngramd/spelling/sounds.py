"""Rough guesses at how words sound, so that `fisiks` finds `physics` and `there` finds `their`.

The rules are English. Elsewhere a key is still the word's consonants, which is of some use.
"""

import re
from typing import NamedTuple

import numpy as np

from ngramd.jit import Integers
from ngramd.spelling.letters import Spellings, spell, without_accents
from ngramd.spelling.lexicon import hash_words

# Applied in order to a text of one word a line. X is "sh" and T is "th". The other capitals are
# long vowels, with R for that of "air" and "ear", Q for that of "or" and Y for that of "her".
_PRONUNCIATION = [
    (r"'", ""),
    (r"\n(?:[kgp](?=n)|w(?=r)|p(?=s))", "\n"),
    (r"ph", "f"),
    (r"wh", "w"),
    (r"eigh", "A"),
    (r"igh", "I"),
    (r"gh(?![aeiou])|g(?=ns?\n)", ""),
    (r"mb\n", "m\n"),
    (r"t?ch|sh|[cst]i(?=[aou])|t(?=ure)", "X"),
    (r"th", "T"),
    (r"c(?=[eiy])|z", "s"),
    (r"d?g(?=[eiy])|j", "g"),
    (r"[cq]", "k"),
    (r"x", "ks"),
    (r"(?:ai|e[aeiy])re?|[ae]re(?=[ds]?\n)", "Rr"),
    (r"o[aou]?re?", "Qr"),
    (r"[eiu]r(?![aeiouy])", "Yr"),
    (r"a[iy]|a(?=[^aeiou\n]e[ds]?\n)", "A"),
    (r"e[aeiy]|ie|e(?=[^aeiou\n]e[ds]?\n)", "E"),
    (r"[iy](?=[^aeiou\n]e[ds]?\n)", "I"),
    (r"o[aew]|o(?=\n|[^aeiou\n]e[ds]?\n)", "O"),
    (r"oo|ew|u[ei]|u(?=[^aeiou\n]e[ds]?\n)", "U"),
    (r"e(?<!\n.)(?<!\n..)(?=[ds]?\n)", ""),
    (r"y(?<!\n.)", "i"),
    (r"(.)(?=\1)", ""),
]
_CONSONANTS = [
    (r"\n[aeiouAEIOURQY]", "\nA"),
    (r"[aeiouAEIOURQYhw](?<!\n.)", ""),
    (r"(.)(?=\1)", ""),
]


class Sounds(NamedTuple):
    consonants: Spellings  # and one letter for any first vowel
    hashes: Integers  # two for each word: of its consonants, and of its whole sound


_TO_WHOLE, _TO_CONSONANTS = (
    [(re.compile(pattern), sound) for pattern, sound in rules]
    for rules in (_PRONUNCIATION, _CONSONANTS)
)


def sounds_of(words: Spellings) -> Sounds:
    whole = _rewrite(without_accents(words), _TO_WHOLE)
    texts = _rewrite(whole, _TO_CONSONANTS), whole
    consonants, spoken = (spell(text.split("\n")[1:-1]) for text in texts)
    return Sounds(consonants, np.column_stack([hash_words(consonants), hash_words(spoken)]))


def _rewrite(text: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, sound in rules:
        text = pattern.sub(sound, text)
    return text
