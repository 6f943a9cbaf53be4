"""A hash table from a token's bytes to its id, for finished and growing vocabularies alike."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Bytes, Ids, Integers, helper, in_place_kernel, kernel
from ngramd.machine import load_int64, prefetch, select, u
from ngramd.text.cutting import SENTENCE_END, Cuts, is_given

ABSENT = -1
WORD_END = SENTENCE_END

_WORD_END = WORD_END[0]
_KEY_BYTES = 12  # held in the slot, so that most words are told apart without their text
_LOW_HALF = 0xFFFFFFFF
_ODD_1, _ODD_2 = -0x61C8864680B583EB, 0x2545F4914F6CDD1D
_BATCH = 256


class WordTable(NamedTuple):
    slots: Integers  # pairs: the first 8 bytes; the next 4 with the id above them, or ABSENT
    text: Bytes  # every word, each followed by WORD_END, then padding
    offsets: Integers  # word i starts at text[offsets[i]]


def empty_slots(words: int) -> Integers:
    return np.full(2 * (words + words // 2 + 1), ABSENT, np.int64)


@helper
def _eight_bytes(text: Bytes, at: int, end: int) -> int:
    """The bytes from `at`, with 0xFF in place of any from `end` on."""
    length = min(max(end - at, 0), 8)
    return int(load_int64(text, at) | (-1 << 4 * length) << 4 * length)


@helper
def _key(text: Bytes, start: int, end: int) -> tuple[int, int]:
    return _eight_bytes(text, start, end), _eight_bytes(text, start + 8, end) & _LOW_HALF


@helper
def _home_slot(table: WordTable, text: Bytes, start: int, end: int) -> int:
    head, tail = _key(text, start, end)
    mixed = (head ^ head >> 29) * _ODD_1 + tail * _ODD_2
    if end - start > _KEY_BYTES:
        for at in range(start + _KEY_BYTES, end, 8):
            mixed = (mixed ^ mixed >> 29 ^ _eight_bytes(text, at, end)) * _ODD_1
    return 2 * ((mixed >> 33 & 0x7FFFFFFF) * (len(table.slots) >> 1) >> 31)


@helper
def _has_rest(table: WordTable, word: int, text: Bytes, start: int, end: int) -> bool:
    """Whether a word goes on as the token does after the bytes that its slot holds."""
    first, last = table.offsets[word], table.offsets[word + 1] - 1
    if last - first != end - start:
        return False
    for step in range(_KEY_BYTES, end - start, 8):
        if _eight_bytes(text, start + step, end) != _eight_bytes(table.text, first + step, last):
            return False
    return True


@helper
def _probe(table: WordTable, slot: int, text: Bytes, start: int, end: int) -> int:
    """The slot that holds the token, or else the empty one where it belongs."""
    head, tail = _key(text, start, end)
    slots = table.slots
    while True:
        entry = slots[u(slot + 1)]
        same_key = (slots[u(slot)] ^ head) | (entry & _LOW_HALF ^ tail) == 0
        if entry == ABSENT or (
            same_key
            and (end - start < _KEY_BYTES or _has_rest(table, entry >> 32, text, start, end))
        ):
            return slot
        slot = select(slot + 2 == len(slots), 0, slot + 2)


@helper
def _fill(table: WordTable, slot: int, word: int) -> None:
    head, tail = _key(table.text, table.offsets[word], table.offsets[word + 1] - 1)
    table.slots[slot] = head
    table.slots[slot + 1] = word << 32 | tail


@helper
def _prefetch_slots(table: WordTable, cuts: Cuts, first: int, last: int, slots: Ids) -> None:
    for token in range(u(first), u(last)):
        slot = _home_slot(table, cuts.text, cuts.starts[token], cuts.ends[token])
        prefetch(table.slots, slot)
        slots[token] = slot


@helper
def _may_fold_further(text: Bytes, start: int, end: int) -> bool:
    """Whether folding more than ASCII letters could change a token."""
    if is_given(text, start):
        return False
    for at in range(start, end):  # noqa: SIM110
        if text[at] >= 0x80 or text[at] == 0x3C:  # "<" opens a marker, whose case never changes
            return True
    return False


@helper
def _find_ids(table: WordTable, cuts: Cuts, ids: Ids, doubtful: Ids) -> int:
    doubts = 0
    for first in range(0, len(ids), _BATCH):
        last = min(first + _BATCH, len(ids))
        _prefetch_slots(table, cuts, first, last, ids)
        for token in range(u(first), u(last)):
            start, end = cuts.starts[token], cuts.ends[token]
            word = table.slots[u(_probe(table, ids[token], cuts.text, start, end) + 1)] >> 32
            ids[token] = word
            if word == ABSENT and _may_fold_further(cuts.text, start, end):
                doubtful[doubts] = token
                doubts += 1
    return doubts


@kernel
def look_up(table: WordTable, cuts: Cuts) -> tuple[Ids, Ids]:
    """Each token's id or ABSENT, and the absent tokens that deserve a second try once folded."""
    ids, doubtful = np.empty(len(cuts.starts), np.int32), np.empty(len(cuts.starts), np.int32)
    return ids, doubtful[: _find_ids(table, cuts, ids, doubtful)]


@kernel
def gather_words(table: WordTable, ids: Ids) -> Bytes:
    """The text of these words, each followed by WORD_END."""
    offsets, size = table.offsets, 0
    for word in ids:
        size += offsets[word + 1] - offsets[word]
    text, size = np.empty(size, np.uint8), 0
    for word in ids:
        for at in range(u(offsets[word]), u(offsets[word + 1])):
            text[u(size)] = table.text[at]
            size += 1
    return text


@in_place_kernel
def intern(table: WordTable, words: int, cuts: Cuts, ids: Ids) -> int:
    """Write each token's id, adding new ones to a table of `words` words that has room for all."""
    for first in range(0, len(ids), _BATCH):
        last = min(first + _BATCH, len(ids))
        _prefetch_slots(table, cuts, first, last, ids)
        for token in range(first, last):
            start, end = cuts.starts[token], cuts.ends[token]
            slot = _probe(table, ids[token], cuts.text, start, end)
            if table.slots[slot + 1] == ABSENT:
                offset = table.offsets[words]
                for step in range(end - start):
                    table.text[offset + step] = cuts.text[start + step]
                table.text[offset + end - start] = _WORD_END
                table.offsets[words + 1] = offset + end - start + 1
                _fill(table, slot, words)
                words += 1
            ids[token] = table.slots[slot + 1] >> 32
    return words


@in_place_kernel
def index_words(table: WordTable, words: Integers) -> None:
    """Fill empty slots. The words given first are found at the first probe."""
    for word in words:
        start, end = table.offsets[word], table.offsets[word + 1] - 1
        home = _home_slot(table, table.text, start, end)
        _fill(table, _probe(table, home, table.text, start, end), word)
