"""A dictionary says what is a word. It may be made of several, and opening it costs nothing."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

import xxhash

_REMEMBERED_WORDS = 50_000
_LONGEST_WORD = 100  # as in Hunspell


class Part(Protocol):
    """A word list or a Hunspell dictionary. Its words are in NFC, with `'` for an apostrophe."""

    @property
    def fingerprint(self) -> str: ...

    @property
    def compounds(self) -> bool: ...

    def accepts(self, word: str) -> bool: ...

    def words(self) -> dict[str, int]: ...

    def unsuggested(self) -> set[str]: ...


class Dictionary:
    """A word is right if any part says so."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._remembered = functools.lru_cache(_REMEMBERED_WORDS)(self._look_up)

    @property
    def fingerprint(self) -> str:
        return xxhash.xxh3_128_hexdigest(
            " ".join(part.fingerprint for part in self._parts).encode()
        )

    @property
    def compounds(self) -> bool:
        """Whether it accepts words that it cannot list, so that only `accepts` can tell."""
        return any(part.compounds for part in self._parts)

    def accepts(self, word: str) -> bool:
        """A word may have more capitals than the dictionary gives it, but not fewer."""
        return 0 < len(word) <= _LONGEST_WORD and self._remembered(word)

    def words(self) -> dict[str, int]:
        """The words to suggest, inflected, with their capitals and their counts or 0. Slow."""
        words: Counter[str] = Counter()
        for part in self._parts:
            words.update(part.words())
        return dict(words)

    def unsuggested(self) -> set[str]:
        """The words that are right but never to be suggested, such as obscenities."""
        return set().union(*(part.unsuggested() for part in self._parts))

    def _look_up(self, word: str) -> bool:
        word = standard_form(word)
        return any(part.accepts(word) for part in self._parts)


def standard_form(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'").replace("ʼ", "'")
