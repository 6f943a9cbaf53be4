"""A request's own words and phrases, indexed in memory."""

import functools
from itertools import pairwise
from typing import NamedTuple

from ngramd.errors import InvalidInput
from ngramd.pacing import checkpoint
from ngramd.spelling.document.apostrophes import split_clitics
from ngramd.spelling.index.word_index import WordIndex, index_list
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.folding import WORD, fold, is_word
from ngramd.text.languages import Language

MOST_GLOSSARY_CHARACTERS = 500_000
# A word of the glossary is taken to be as common as `garden` or `coffee`.
_LOG10_FREQUENCY = -4.5
_GLOSSARIES_KEPT = 8


class Glossary(NamedTuple):
    words: WordIndex
    pairs: frozenset[tuple[str, str]]  # the folded words that are neighbours in a phrase


def open_glossary(items: list[str], profile: Profile, language: Language) -> Glossary:
    """The latest few are kept, as an editor sends the same one with every request."""
    text = "\0".join(items)
    if len(text) > MOST_GLOSSARY_CHARACTERS:
        raise InvalidInput(
            f"The glossary has {len(text):,} characters, and the limit is "
            f"{MOST_GLOSSARY_CHARACTERS:,}: store so many words in the model, with --dictionary.",
            "glossary",
        )
    return _index_glossary(text, profile, language)


@functools.lru_cache(_GLOSSARIES_KEPT)
def _index_glossary(text: str, profile: Profile, language: Language) -> Glossary:
    alone: dict[str, str] = {}
    in_phrases: dict[str, str] = {}
    pairs: set[tuple[str, str]] = set()
    for item in text.split("\0"):
        checkpoint()
        written = [word.replace("’", "'") for word in WORD.findall(item)]
        pairs.update(pairwise(fold(word, language) for word in written))
        for word in written:
            for form in word, split_clitics(word)[1]:
                if is_word(folded := fold(form, language)):
                    (alone if len(written) == 1 else in_phrases)[folded] = form
    # A phrase's ordinary words, such as `Bank` and `of`, stay what the dictionary says they are.
    words = in_phrases | alone
    index = index_list(
        profile,
        words,
        log10_frequency=_LOG10_FREQUENCY,
        accepted=True,
        in_glossary=[word in alone for word in words],
    )
    return Glossary(index, frozenset(pairs))
