"""How a model's words are spelt in other formats, where white space separates them."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator

from ngramd.errors import InvalidInput
from ngramd.text.tokenizer import MARKERS, Tokenizer
from ngramd.training.symbols import SymbolTable

SPACE_TOKEN = "<space>"

_SEPARATOR = re.compile(r"[ \t\r\n]")
_ESCAPED = re.compile(r"<U\+(0009|000A|000D)>")


def check_space_token(space_token: str) -> None:
    if not space_token or _SEPARATOR.search(space_token) or space_token in MARKERS:
        raise InvalidInput("The space token must be one word, such as <space>.", "space_token")


def written_words(words: Iterable[str], tokenizer: Tokenizer, space_token: str) -> Iterator[str]:
    def escape(space: re.Match[str]) -> str:
        return space_token if space[0] == " " else f"<U+{ord(space[0]):04X}>"

    for word in words:
        if tokenizer.keeps_spaces and word:
            if word.startswith(space_token):
                raise InvalidInput(
                    f"The model has {space_token!r} as a token: choose another --space-token.",
                    "space_token",
                )
            yield _SEPARATOR.sub(escape, word)
        elif word and not _SEPARATOR.search(word):
            yield word
        else:
            raise InvalidInput(
                f"ARPA cannot hold the token {word[:40]!r}, as white space separates its words. "
                "Train again with another character in place of the space."
            )


def likeliest_case(spellings: SymbolTable, tokenizer: Tokenizer, space_token: str) -> str:
    """The case that all of a file's words have, unless the tokenizer is to change nothing."""
    if not tokenizer.normalizes:
        return "keep"
    cases = [dataclasses.replace(tokenizer, case=case) for case in ("lower", "upper")]
    for word in map(bytes.decode, itertools.chain.from_iterable(spellings.batches())):
        if word.lower() not in MARKERS and space_token not in word and not _ESCAPED.match(word):
            cases = [case for case in cases if case.fold(word) == word]
    return cases[0].case if cases else "keep"


def model_word(spelling: str, tokenizer: Tokenizer, space_token: str) -> str:
    """The word that the tokenizer would make of a spelling."""
    if spelling.lower() in MARKERS:
        return spelling.lower()
    if tokenizer.keeps_spaces:
        spelling = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), spelling)
        spelling = spelling.replace(space_token, " ")
    return tokenizer.fold(spelling) or spelling  # It may hold only invisible characters.
