"""KenLM's four trie layouts: plain, quantised, with compressed pointers, and with both."""

from collections.abc import Iterator

import numpy as np

from ngramd.formats.binary import BinaryFile, Logs, Singles
from ngramd.formats.kenlm.header import COMPRESSED, QUANTISED, QUANTISED_AND_COMPRESSED, Header
from ngramd.formats.reversed_trie import Level, take_level, walk

_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("pointer", "<i8")])
_QUANTISER_VERSION, _POINTERS_VERSION = 2, 0
_MOST_CODE_BITS = 25


class Trie:
    def __init__(self, file: BinaryFile, header: Header) -> None:
        self._file, self._header = file, header
        words, order = header.counts[0], len(header.counts)
        vocabulary = file.take("<u8", words + 1)
        file.check(vocabulary[0] == words - 1, "its vocabulary is not of the size that it states")
        self.word_hashes = vocabulary[1:-1]
        is_quantised = header.layout in (QUANTISED, QUANTISED_AND_COMPRESSED)
        tables = self._take_quantiser() if is_quantised else [{}] * (order - 1)
        self._unigrams = file.take(_UNIGRAM, words + 2)[:-1]
        self._levels = [self._take_level(n, codes) for n, codes in enumerate(tables, 2)]

    def logs(self) -> Iterator[Logs]:
        unigrams, found = self._unigrams[:-1], [0] * len(self._levels)
        ids = np.arange(len(unigrams), dtype=np.int32).reshape(-1, 1)
        yield Logs(ids, unigrams["probability"], unigrams["backoff"])
        pointers = self._unigrams["pointer"].copy()
        for logs in walk(self._file, ids, pointers, self._levels, is_sorted=True):
            found[logs.ids.shape[1] - 2] += len(logs.ids)
            yield logs
        self._file.check(found == self._header.counts[1:], "no pointer leads to some n-grams")

    def _take_quantiser(self) -> list[dict[str, Singles]]:
        file = self._file
        version, probability_bits, backoff_bits, *_ = file.take(np.uint8, 8).tolist()
        file.check(
            version == _QUANTISER_VERSION
            and all(1 <= bits <= _MOST_CODE_BITS for bits in (probability_bits, backoff_bits)),
            "its quantiser cannot be read",
        )
        top = {"probability": probability_bits}
        orders = [top | {"backoff": backoff_bits}] * (len(self._header.counts) - 2) + [top]
        return [{name: file.take("<f4", 1 << bits[name]) for name in bits} for bits in orders]

    def _take_level(self, n: int, tables: dict[str, Singles]) -> Level:
        file, counts = self._file, self._header.counts
        bits = counts[n].bit_length() if n < len(counts) else None
        steps = None
        if bits is not None and self._header.layout in (COMPRESSED, QUANTISED_AND_COMPRESSED):
            start = file.position
            version, most_high_bits = file.take(np.uint8, 2).tolist()
            file.check(
                version == _POINTERS_VERSION, f"the pointers of its {n}-grams are unreadable"
            )
            bits -= _high_bits(counts[n - 1] + 1, counts[n], most_high_bits)
            size = (counts[n] >> bits) + 1
            file.skip(8 * (size + 1) + 7 - 2)  # This leaves room to align the array.
            steps = file.read(start + -start % 8 + 8, "<i8", size)
        return take_level(
            file,
            count=counts[n - 1],
            words=counts[0],
            tables=tables,
            pointer_bits=bits,
            pointer_steps=steps,
        )


def _high_bits(records: int, children: int, most: int) -> int:
    """How many bits the builder took from each pointer: as many as make the file smallest."""
    bits = children.bit_length()
    return min(
        range(min(bits, most) + 1), key=lambda high: 64 * (children >> bits - high) - records * high
    )
