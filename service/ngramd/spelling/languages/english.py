"""English: how it sounds, and when it has `a` or `an`."""

import re

from ngramd.spelling.dictionary.english import english_dictionary
from ngramd.spelling.dictionary.regions import regional_twins
from ngramd.spelling.error_model.sounds import sound_rules
from ngramd.spelling.languages.profile import Profile
from ngramd.text.explicit import is_explicit

# X is "sh" and T is "th". The other capitals are long vowels, with R for that of "air" and "ear",
# Q for that of "or" and Y for that of "her".
_PRONUNCIATION = sound_rules(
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
)

# `one` is left out, as it is mostly a pronoun.
_NUMERALS = "two three four five six seven eight nine ten eleven twelve"
# An auxiliary before its own verb, a word of two uses, and the intensifiers and interjections.
_DOUBLED = "had do that her very really so far long many much no yes bye ha blah"

_VOWEL_SOUND = re.compile(r"[aeiou]|hour|hon[eo]|heir")
_CONSONANT_SOUND = re.compile(
    r"e[uw]|onc?e\b|one[sn]|oui|u(?!n|p|sh)[^aeiou][aeiou]|uni[^dmn]|unanim|ukr"
)
# Writers differ over these.
_EITHER_SOUND = re.compile(
    r"h(?:erb|istor|omage|otel|abit|eroi|yst|orr)|uni[dmn]|unary|uber|u[^aeiou]*$"
)


def _article_before(word: str) -> str | None:
    if _EITHER_SOUND.match(word):
        return None
    return "an" if _VOWEL_SOUND.match(word) and not _CONSONANT_SOUND.match(word) else "a"


ENGLISH = Profile(
    code="en",
    pronunciation=_PRONUNCIATION,
    edit_costs=("english_edit_costs.tsv",),
    commonest_words=("the", "of", "and", "to", "is", "that", "you", "it", "with", "this"),
    dictionary=english_dictionary,
    regional_twins=regional_twins,
    is_explicit=is_explicit,
    numerals=frozenset(_NUMERALS.split()),
    doubled=frozenset(_DOUBLED.split()),
    articles=("a", "an"),
    article_before=_article_before,
)
