"""A model's words, sorted by their bytes, so that a prefix is a range of ids."""

import bisect
import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from ngramd.jit import Ids, Integers
from ngramd.store.word_table import (
    WORD_END,
    WordTable,
    empty_slots,
    gather_words,
    index_words,
    look_up,
)
from ngramd.text.cutting import PADDING, Cuts
from ngramd.text.tokenizer import AS_GIVEN, BOS, EOS, MARKERS, UNK, Tokenizer

# What a token is, in the order in which next-word queries come to offer it.
START, UNKNOWN, SYMBOL, WORD = range(4)

_ARRAY_NAMES = (
    *("word_slots", "word_text", "word_offsets", "word_kinds"),
    *("spelling_text", "spelling_offsets"),
)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_ESCAPED_WORD_END = WORD_END.decode(errors="surrogateescape")
_MARKER_KINDS = {BOS: START, UNK: UNKNOWN, EOS: SYMBOL}


class Vocabulary:
    """Every word, with the three markers. `arrays` are those that `vocabulary_arrays` makes."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = {name: arrays[name] for name in _ARRAY_NAMES}
        self.table = WordTable(arrays["word_slots"], arrays["word_text"], arrays["word_offsets"])
        self.kinds = arrays["word_kinds"]
        # Memory views give Python numbers several times faster than arrays do.
        self._text, self._offsets = self.table.text.data, self.table.offsets.data
        self._spellings = arrays["spelling_text"].data
        self._spelling_offsets = arrays["spelling_offsets"].data
        self.bos, self.eos, self.unk = (self._position(marker.encode()) for marker in MARKERS)

    def __len__(self) -> int:
        return len(self.kinds)

    @functools.cached_property
    def fingerprint(self) -> str:
        return xxhash.xxh3_128_hexdigest(self._text)

    def word(self, word: int) -> str:
        return self._bytes(word).decode()

    def words(self, ids: Ids | None = None) -> list[str]:
        """The words with these ids, or else all of them."""
        text = self._text if ids is None else gather_words(self.table, ids).data
        return str(text, "utf-8", "surrogateescape").split(_ESCAPED_WORD_END)[:-1]

    def encoded_words(self) -> list[bytes]:
        return split_words(self._text.tobytes())

    def display(self, word: int) -> str:
        """The commonest spelling inside a sentence."""
        spelling = self.spelling_entry(word).partition(WORD_END)[0]
        return (spelling or self._bytes(word)).decode()

    def spellings(self, word: int) -> dict[bytes, int]:
        """How often each spelling stood inside a sentence. Empty in a model that keeps case."""
        fields = split_words(self.spelling_entry(word))
        texts = (text or self._bytes(word) for text in fields[::2])
        return dict(zip(texts, map(int, fields[1::2]), strict=True))

    def find(self, words: Sequence[str]) -> Ids:
        """The ids of words exactly as given, or ABSENT."""
        return look_up(self.table, AS_GIVEN.cut([list(words)]))[0]

    def identify(self, cuts: Cuts, tokenizer: Tokenizer) -> Ids:
        """The ids of a batch's tokens once folded, or ABSENT."""
        ids, doubtful = look_up(self.table, cuts)
        if len(doubtful) and tokenizer.folds:
            ids[doubtful] = self.find(tokenizer.folded_tokens(cuts, doubtful))
        return ids

    def starting_with(self, prefix: str) -> range:
        if not prefix:
            return range(len(self))
        return range(self._position(prefix.encode()), self._position(prefix.encode() + WORD_END))

    def _position(self, word: bytes) -> int:
        return bisect.bisect_left(range(len(self)), word, key=self._bytes)

    def _bytes(self, word: int) -> bytes:
        return self._text[self._offsets[word] : self._offsets[word + 1] - 1].tobytes()

    def spelling_entry(self, word: int) -> bytes:
        offsets = self._spelling_offsets
        return self._spellings[offsets[word] : offsets[word + 1]].tobytes()


def split_words(text: bytes) -> list[bytes]:
    return text.split(WORD_END)[:-1]


def pack_spellings(word: bytes, spellings: list[tuple[bytes, int]]) -> bytes:
    """Each spelling and its count, the commonest first. The word's own form is left blank."""
    ranked = sorted([(-count, b"" if text == word else text) for text, count in spellings])
    return b"".join([b"%b\xff%d\xff" % (text, -negated) for negated, text in ranked])


def vocabulary_arrays(
    words: Sequence[bytes], frequencies: NDArray[Any], spelling_entries: Iterable[bytes]
) -> dict[str, NDArray[Any]]:
    """The stored form of sorted words that include the markers, with a spelling entry for each."""
    text = np.frombuffer(bytearray(WORD_END).join([*words, PADDING]), np.uint8)
    table = WordTable(empty_slots(len(words)), text, _offsets(len(word) + 1 for word in words))
    index_words(table, np.argsort(-frequencies, kind="stable"))
    spellings, spelling_ends = bytearray(), [0]
    for entry in spelling_entries:
        spellings += entry
        spelling_ends.append(len(spellings))
    arrays: dict[str, NDArray[Any]] = {
        "word_slots": table.slots,
        "word_text": table.text,
        "word_offsets": table.offsets,
        "word_kinds": np.fromiter((_kind(word.decode()) for word in words), np.uint8),
        "spelling_text": np.frombuffer(spellings, np.uint8),
        "spelling_offsets": np.array(spelling_ends, np.uint32),
    }
    for array in arrays.values():
        array.flags.writeable = False  # as a mapped file's are, so that kernels compile once
    return arrays


def _offsets(lengths: Iterable[int]) -> Integers:
    return np.concatenate([[0], np.cumsum(np.fromiter(lengths, np.int64))])


def _kind(word: str) -> int:
    return _MARKER_KINDS.get(word, WORD if _LETTER_OR_DIGIT.search(word) else SYMBOL)
