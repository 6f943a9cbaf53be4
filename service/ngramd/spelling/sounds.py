"""A rough key for how a word sounds, so that `nollij` finds `knowledge`.

The rules are English. Elsewhere the key is still the word's consonants, which is of some use.
"""

import re

from ngramd.spelling.letters import Spellings, spell, without_accents

# Applied in order to a text of one word a line. X is "sh", T is "th" and A any first vowel.
_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        (r"'", ""),
        (r"\n(?:[kgp](?=n)|w(?=r)|p(?=s))", "\n"),
        (r"ph", "f"),
        (r"gh(?![aeiou])|g(?=ns?\n)", ""),
        (r"mb\n", "m\n"),
        (r"t?ch|sh|[cst]i(?=[aou])|t(?=ure)", "X"),
        (r"th", "T"),
        (r"c(?=[eiy])|z", "s"),
        (r"d?g(?=[eiy])|j", "g"),
        (r"[cq]", "k"),
        (r"x", "ks"),
        (r"\n[aeiou]", "\nA"),
        (r"[aeiouyhw](?<!\n.)", ""),
        (r"(.)\1+", r"\1"),
    ]
]


def sound_keys(words: Spellings) -> Spellings:
    """The key of each word."""
    text = without_accents(words)
    for pattern, sound in _RULES:
        text = pattern.sub(sound, text)
    return spell(text.split("\n")[1:-1])
