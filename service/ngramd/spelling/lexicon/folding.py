"""What counts as a word, and the form in which words are compared."""

import regex

from ngramd.spelling.lexicon.letters import LONGEST_WORD
from ngramd.text.languages import Language
from ngramd.text.tokenizer import normalized

# The joiners U+200C and U+200D are part of the spelling in Persian and in India's scripts.
_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*+"
WORD = regex.compile(rf"{_LETTERS}(?:['’·]{_LETTERS})*+")


def fold(word: str, language: Language) -> str:
    """A word in lower case, whatever the model's own case and tokenizer.

    Unlike a tokenizer's folding, this tells `ß` from `ss`, as one can be an error for the other.
    """
    for capital, small in language.case_pairs:
        word = word.replace(capital, small)
    if word.isascii():
        return word.lower()
    folded = "ß".join([part.casefold() for part in word.replace("ẞ", "ß").split("ß")])
    return normalized("NFC", folded).replace("’", "'")


def is_word(form: str) -> bool:
    """Whether a form is letters and inner apostrophes, and not too long to be misspelt."""
    return len(form) <= LONGEST_WORD and (form.isalpha() or bool(WORD.fullmatch(form)))
