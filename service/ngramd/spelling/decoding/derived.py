"""The words that a writer may coin from known ones, and that no dictionary can list."""

import re

import numpy as np

from ngramd.jit import Flags
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.words import Entries, new_entries

# Each pattern finds a stem, of which the field beside it must be true. A misspelling is often a
# prefix and a short word by chance, as `devision` is, and `un` is often a mistake for `in`.
_ENGLISH_DERIVATIONS = (
    (re.compile(r"(?:re|de|pre)(.{7,})"), "accepted"),
    (re.compile(r"(.{2,}(?:[sxz]|[cs]h)(?=es)|.{2,}[^s](?=s))e?s"), "in_glossary"),
)


def derived_forms(
    sources: Sources, words: list[str], entries: Entries, checked: Flags
) -> list[int]:
    """The checked forms that are a word with a prefix, or the plural of a word of the glossary."""
    if sources.profile.code != "en":
        return []
    guesses = [
        (form, match[1], field)
        for form in np.flatnonzero(checked & ~entries["accepted"]).tolist()
        for pattern, field in _ENGLISH_DERIVATIONS
        if (match := pattern.fullmatch(words[form]))
    ]
    if not guesses:
        return []
    stems = sources.describe(new_entries(spell([stem for _, stem, _ in guesses])))
    return [form for row, (form, _, field) in enumerate(guesses) if stems[field][row]]
