"""Words as arrays of letters, the form in which kernels read them."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, cast

import numba
import numpy as np

from ngramd.jit import Function, Ids, Integers

# A letter's low bits are its code point without accents; the rest tell its accents apart.
BASE_BITS = 21
BASE = (1 << BASE_BITS) - 1
EDGE = ord("\n")
LONGEST_WORD = 40

_ACCENTS_END = 0x2000
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}


class Spellings(NamedTuple):
    """Word i is letters[starts[i] : starts[i + 1] - 1], with an EDGE on either side."""

    letters: Ids
    starts: Integers


def slicer(function: Function) -> Function:
    """Paste a function into the kernels that call it. Unlike a helper, it may return a slice."""
    return cast(Function, numba.njit(inline="always")(function))


@slicer
def letters_of(words: Spellings, word: int) -> Ids:
    return words.letters[words.starts[word] : words.starts[word + 1] - 1]


@slicer
def with_edges(words: Spellings, word: int) -> Ids:
    return words.letters[words.starts[word] - 1 : words.starts[word + 1]]


def spell(words: Sequence[str]) -> Spellings:
    """The letters of folded words, none of which holds a line break."""
    points = np.frombuffer("\n".join(["", *words, ""]).encode("utf-32-le"), np.int32)
    letters = np.where(points < _ACCENTS_END, _letter_table().take(points, mode="clip"), points)
    starts = (points == EDGE).nonzero()[0] + 1
    # Read-only like the mapped index, so that kernels are compiled once for both.
    letters.flags.writeable = starts.flags.writeable = False
    return Spellings(letters, starts)


def without_accents(spellings: Spellings) -> str:
    """The words' bare letters, with a line break before and after each word."""
    return (spellings.letters & BASE).tobytes().decode("utf-32-le")


@functools.lru_cache(maxsize=4096)
def script(letter: str) -> str:
    """The writing system that Unicode names the letter after, such as LATIN."""
    return unicodedata.name(letter, "").partition(" ")[0]


@functools.cache
def _letter_table() -> Ids:
    table = np.arange(_ACCENTS_END, dtype=np.int32)
    variants: Counter[str] = Counter()
    for letter in filter(str.islower, map(chr, range(_ACCENTS_END))):
        base = _STROKED.get(letter) or unicodedata.normalize("NFD", letter)[0]
        if base != letter:
            variants[base] += 1
            table[ord(letter)] = variants[base] << BASE_BITS | ord(base)
    return table
