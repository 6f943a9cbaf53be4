"""Leaving out the word that a writer is still typing."""

import re
from collections.abc import Sequence

import numpy as np

from ngramd.pacing import checkpoint
from ngramd.spelling.document.apostrophes import APOSTROPHES, split_clitics
from ngramd.spelling.document.tokens import Tokens
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.folding import fold, is_word
from ngramd.spelling.lexicon.letters import spell
from ngramd.spelling.lexicon.words import has_word_starting

# An editor closes the open tags, emphasis and links after the word that is being typed.
_CLOSING_MARKUP = re.compile(r"(?:</[\w:-]++>\s*+|[*_~]|\]\([^()\n]*+\))*+")


def without_unfinished_words(sources: Sources, texts: Sequence[str], tokens: Tokens) -> Tokens:
    """Leave out the word that ends each text, if a known word or one of that text starts so."""
    finished = np.ones(len(tokens.form), np.bool_)
    first = 0
    for last in np.flatnonzero(np.diff(tokens.text, append=-1)).tolist():
        checkpoint()
        text = texts[tokens.text[last]]
        # An apostrophe that has just been typed is a token of its own.
        word = last - (last > first and tokens.forms[tokens.form[last]] in APOSTROPHES)
        typed = fold(tokens.forms[tokens.form[word]], sources.language)
        if _CLOSING_MARKUP.fullmatch(text, tokens.end[word] + last - word) and is_word(typed):
            earlier = (tokens.forms[form] for form in set(tokens.form[first:word].tolist()))
            finished[word] = not (
                _starts_a_word(sources, typed + "'" * (last - word))
                or ("'" in typed and _starts_a_word(sources, split_clitics(typed)[1]))
                or any(fold(other, sources.language).startswith(typed) for other in earlier)
            )
        first = last + 1
    return tokens.only(finished)


def _starts_a_word(sources: Sources, prefix: str) -> bool:
    letters = spell([prefix]).letters[1:-1]
    return any(has_word_starting(index.lexicon, letters) for index in sources.indexes)
