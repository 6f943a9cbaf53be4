"""A vocabulary that grows, numbering its words as it meets them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramd.errors import OutOfRoom
from ngramd.jit import Bytes, Ids, in_place_kernel
from ngramd.machine import u
from ngramd.store.trie import MAX_WORDS
from ngramd.store.vocabulary import split_words
from ngramd.store.word_table import WORD_END, WordTable, empty_slots, index_words, intern
from ngramd.text.cutting import PADDING, Cuts

_SLICE = 1 << 14  # room is made for this many new words at a time


class SymbolTable:
    def __init__(self) -> None:
        self.size = 0
        self._table = WordTable(empty_slots(0), np.zeros(0, np.uint8), np.zeros(1, np.int64))

    def intern(self, cuts: Cuts) -> Ids:
        """The id of each token. `cuts.text` must be writable, and end in PADDING."""
        ids = np.empty(len(cuts.starts), np.int32)
        for first in range(0, len(ids), _SLICE):
            starts, ends = cuts.starts[first : first + _SLICE], cuts.ends[first : first + _SLICE]
            self._make_room(len(starts), int((ends - starts).sum()) + len(starts))
            tokens = Cuts(cuts.text, starts, ends, cuts.sentence_ends)
            self.size = intern(self._table, self.size, tokens, ids[first : first + _SLICE])
        return ids

    def intern_words(self, words: Sequence[bytes]) -> Ids:
        return self.intern_text(np.frombuffer(WORD_END.join([*words, b""]), np.uint8))

    def intern_text(self, text: Bytes) -> Ids:
        """The ids of words that each end in WORD_END, as in `text`."""
        ends = np.flatnonzero(text == WORD_END[0]).astype(np.int32)
        starts = np.concatenate([np.zeros(1, np.int32), ends + 1])[:-1]
        padded = np.concatenate([text, np.frombuffer(PADDING, np.uint8)])
        return self.intern(Cuts(padded, starts, ends, ends))

    @property
    def table(self) -> WordTable:
        return self._table

    @property
    def text(self) -> Bytes:
        return self._table.text[: self._table.offsets[self.size]]

    def reader(self) -> Callable[[int], bytes]:
        """A quick function from id to word, for the words so far."""
        text, offsets = self.text.data, self._table.offsets.data
        return lambda word: text[offsets[word] : offsets[word + 1] - 1].tobytes()

    def batches(self) -> Iterator[list[bytes]]:
        """The words in the order of their ids, some thousands at a time."""
        offsets = self._table.offsets
        for first in range(0, self.size, _SLICE):
            end = min(first + _SLICE, self.size)
            yield split_words(self.text[offsets[first] : offsets[end]].tobytes())

    def _make_room(self, words: int, text_bytes: int) -> None:
        _, text, offsets = self._table
        needed_bytes = offsets[self.size] + text_bytes + len(PADDING)
        if self.size > MAX_WORDS or needed_bytes >= 1 << 31:
            raise OutOfRoom(
                f"The text has more different words than a model can hold ({MAX_WORDS:,}, or 2 GB "
                "of them): remove identifiers and other one-off tokens from it first."
            )
        if needed_bytes > len(text):
            self._table = self._table._replace(text=grown(text, 2 * needed_bytes))
        if self.size + words >= len(offsets):
            room = 3 * (self.size + words) // 2 + 1
            self._table = WordTable(empty_slots(room), self._table.text, grown(offsets, room))
            index_words(self._table, np.arange(self.size))


@in_place_kernel
def renumber(ids: Ids, new_ids: Ids) -> None:
    """Replace each id by its new one. NumPy would first widen them all, holding the GIL."""
    for index in range(u(len(ids))):
        ids[index] = new_ids[u(ids[index])]


def grown(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """The array with zero rows added, if it has fewer than `rows`."""
    if len(array) >= rows:
        return array
    larger = np.zeros((rows, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
