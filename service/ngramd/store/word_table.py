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
_BATCH = 512
_OTHERS = 3  # the last row of the working space

# By a token's length: the bits that pad the two parts of its key, and one that no slot's key has.
_LENGTHS = range(_KEY_BYTES + 1)
_HEAD_PADDING = np.array([-1 << 8 * length if length < 8 else 0 for length in _LENGTHS])
_TAIL_PADDING = np.array([-1 << 8 * max(length - 8, 0) for length in _LENGTHS])
_TOO_LONG = np.array([(length == _KEY_BYTES) << 32 for length in _LENGTHS])


class WordTable(NamedTuple):
    slots: Integers  # pairs: the first 8 bytes; the next 4 with the id above them, or ABSENT
    text: Bytes  # every word, each followed by WORD_END, then padding
    offsets: Integers  # word i starts at text[offsets[i]]


def empty_slots(words: int) -> Integers:
    return np.full(2 * (words + words // 2 + 1), ABSENT, np.int64)


@helper
def _eight_bytes(text: Bytes, at: int, end: int) -> int:
    """Eight bytes, with 0xFF in place of any from `end` on."""
    return int(load_int64(text, at) | _HEAD_PADDING[u(min(max(end - at, 0), 8))])


@helper
def _key(text: Bytes, start: int, end: int) -> tuple[int, int]:
    return _eight_bytes(text, start, end), _eight_bytes(text, start + 8, end) & _LOW_HALF


@helper
def _hash_key(head: int, tail: int) -> int:
    return (head ^ head >> 29) * _ODD_1 + tail * _ODD_2


@helper
def _slot_of_hash(table: WordTable, mixed: int) -> int:
    return 2 * ((mixed >> 33 & 0x7FFFFFFF) * (len(table.slots) >> 1) >> 31)


@helper
def _home_slot(table: WordTable, text: Bytes, start: int, end: int) -> int:
    mixed = _hash_key(*_key(text, start, end))
    for at in range(start + _KEY_BYTES, end, 8):
        mixed = (mixed ^ mixed >> 29 ^ _eight_bytes(text, at, end)) * _ODD_1
    return _slot_of_hash(table, mixed)


@helper
def _has_key(table: WordTable, slot: int, head: int, tail: int) -> bool:
    slots = table.slots
    return bool((slots[u(slot)] ^ head) | (slots[u(slot + 1)] & _LOW_HALF ^ tail) == 0)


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
        if entry == ABSENT or (
            _has_key(table, slot, head, tail)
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
def _probe_once(table: WordTable, cuts: Cuts, first: int, ids: Ids, work: Integers) -> int:
    """Write the ids of a batch's short tokens that are in their home slots: 19 of every 20.

    The others get their home slots in `ids`, and are listed in work[_OTHERS]. Returns their number.
    Separate loops with no branch let the cache misses overlap.
    """
    heads, tails, homes, others = work[0], work[1], work[2], work[_OTHERS]
    starts, ends, size = cuts.starts[first:], cuts.ends[first:], u(min(_BATCH, len(ids) - first))
    for index in range(size):
        length = u(min(ends[index] - starts[index], _KEY_BYTES))
        head = heads[index] = load_int64(cuts.text, starts[index]) | _HEAD_PADDING[length]
        tail = (load_int64(cuts.text, starts[index] + 8) | _TAIL_PADDING[length]) & _LOW_HALF
        home = homes[index] = _slot_of_hash(table, _hash_key(head, tail))
        tails[index] = tail | _TOO_LONG[length]
        prefetch(table.slots, home)
    count, found = 0, ids[first:]
    for index in range(size):
        found[index] = table.slots[u(homes[index] + 1)] >> 32
        others[u(count)] = u(first) + index
        count += not _has_key(table, homes[index], heads[index], tails[index])
    for token in others[:count]:
        ids[token] = _home_slot(table, cuts.text, cuts.starts[token], cuts.ends[token])
        prefetch(table.slots, ids[token])
    return count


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
def _find_ids(table: WordTable, cuts: Cuts, ids: Ids, doubtful: Ids, work: Integers) -> int:
    doubts = 0
    for first in range(0, len(ids), _BATCH):
        for token in work[_OTHERS, : _probe_once(table, cuts, first, ids, work)]:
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
    work = np.empty((_OTHERS + 1, _BATCH), np.int64)
    return ids, doubtful[: _find_ids(table, cuts, ids, doubtful, work)]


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


@kernel
def intern(table: WordTable, words: int, cuts: Cuts, ids: Ids) -> int:
    """Write each token's id, adding new ones to a table of `words` words that has room for all."""
    work = np.empty((_OTHERS + 1, _BATCH), np.int64)
    for first in range(0, len(ids), _BATCH):
        for token in work[_OTHERS, : _probe_once(table, cuts, first, ids, work)]:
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
