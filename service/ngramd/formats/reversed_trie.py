"""The bit-packed trie that KenLM and Sphinx share.

It is reversed: the children of an n-gram are those with one more word before it. A level's records
have no padding between them, and those of a middle level end with a pointer to their first child.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ngramd.formats.binary import BLOCK_NGRAMS, BinaryFile, Logs, Singles
from ngramd.jit import Bytes, Ids, Integers, kernel
from ngramd.machine import load_int64

_LOAD_BYTES = 8  # A level is padded, so that its last field too can be read by one load.
_PROBABILITY_BITS, _BACKOFF_BITS = 31, 32  # unless they are quantised
_SIGN = 1 << 31


@dataclass(frozen=True, kw_only=True)
class Level:
    """Where the n-grams of one order above 1 are, and how they are packed."""

    start: int
    count: int
    words: int  # in the vocabulary
    widths: dict[str, int]  # the bits of a record's fields, in their order
    tables: dict[str, Singles]  # the values of the codes in each quantised field
    # With compressed pointers, the first record that has each value of their high bits.
    pointer_steps: Integers | None = None


def take_level(
    file: BinaryFile,
    *,
    count: int,
    words: int,
    tables: dict[str, Singles],
    pointer_bits: int | None,
    pointer_steps: Integers | None = None,
) -> Level:
    """The level that comes next in a file. The top one has no pointer, and no backoff weight."""
    if tables:  # The code of the backoff weight then comes first.
        values = {name: len(tables[name]).bit_length() - 1 for name in sorted(tables)}
    elif pointer_bits is None:
        values = {"probability": _PROBABILITY_BITS}
    else:
        values = {"probability": _PROBABILITY_BITS, "backoff": _BACKOFF_BITS}
    pointer = {} if pointer_bits is None else {"pointer": pointer_bits}
    widths = {"word": words.bit_length(), **values, **pointer}
    start = file.skip(((count + 1) * sum(widths.values()) + 7) // 8 + _LOAD_BYTES)
    return Level(
        start=start,
        count=count,
        words=words,
        widths=widths,
        tables=tables,
        pointer_steps=pointer_steps,
    )


def walk(
    file: BinaryFile, suffixes: Ids, pointers: Integers, levels: Sequence[Level], is_sorted: bool
) -> Iterator[Logs]:
    """Every descendant of some consecutive n-grams. `pointers` has one more, to end the last."""
    if not levels:
        return
    level, n = levels[0], suffixes.shape[1] + 1
    file.check(
        pointers[0] >= 0 and pointers[-1] <= level.count and (pointers[1:] >= pointers[:-1]).all(),
        f"the pointers to its {n}-grams are out of order",
    )
    for first in range(pointers[0], pointers[-1], BLOCK_NGRAMS):
        end = min(first + BLOCK_NGRAMS, int(pointers[-1]))
        fields = _read_records(file, level, first, end)
        words = fields["word"][:-1]
        file.check(words.max() < level.words, f"one of its {n}-grams has a word that it lacks")
        low, high = pointers.searchsorted(first, "right") - 1, pointers.searchsorted(end)
        bounds = pointers[low : high + 1].clip(first, end) - first
        ascends = np.append(np.diff(words, prepend=0) > 0, True)
        ascends[bounds] = True
        file.check(ascends.all() or not is_sorted, f"its {n}-grams are out of order")
        ids = np.empty((end - first, n), np.int32)
        ids[:, 0], ids[:, 1:] = words, suffixes[low:high].repeat(np.diff(bounds), axis=0)
        yield Logs(ids, _values(level, fields, "probability"), _values(level, fields, "backoff"))
        if "pointer" in fields:
            yield from walk(file, ids, fields["pointer"], levels[1:], is_sorted)


def _read_records(file: BinaryFile, level: Level, first: int, end: int) -> dict[str, Integers]:
    """Each field of the records from `first` up to and including `end`."""
    stride, count = sum(level.widths.values()), end + 1 - first
    byte, bit = divmod(first * stride, 8)
    data = file.read(level.start + byte, np.uint8, (bit + count * stride + 7) // 8 + _LOAD_BYTES)
    fields = {}
    for name, width in level.widths.items():
        fields[name] = _unpack(data, bit, stride, width, count)
        bit += width
    if level.pointer_steps is not None:
        high_bits = level.pointer_steps.searchsorted(np.arange(first, end + 1), "right") - 1
        fields["pointer"] |= high_bits << level.widths["pointer"]
    return fields


def _values(level: Level, fields: dict[str, Integers], name: str) -> Singles:
    if name not in fields:
        return np.zeros(len(fields["word"]) - 1, np.float32)
    codes = fields[name][:-1]
    if level.tables:
        return level.tables[name].take(codes)
    # A probability is kept without its sign bit.
    return (codes | _SIGN * (name == "probability")).astype(np.uint32).view(np.float32)


@kernel
def _unpack(data: Bytes, first_bit: int, stride: int, width: int, count: int) -> Integers:
    values = np.empty(count, np.int64)
    for index in range(count):
        bit = first_bit + index * stride
        values[index] = load_int64(data, bit >> 3) >> (bit & 7) & (1 << width) - 1
    return values
