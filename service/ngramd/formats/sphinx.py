"""CMU Sphinx's binary trie, as in en-us.lm.bin. It is quantised to 16 bits, but for unigrams."""

import math
from collections.abc import Iterator

import numpy as np

from ngramd.formats.backoff import ModelFile
from ngramd.formats.binary import BinaryReader, Logs, Singles
from ngramd.formats.reversed_trie import take_level, walk

SPHINX_MAGIC = b"Trie Language Model"

_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("pointer", "<u4")])
_CODES = 1 << 16
_LOG10_OF_BASE = np.float64(math.log10(1.0001))


class SphinxReader(BinaryReader):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        binary = self.binary
        binary.skip(len(SPHINX_MAGIC))
        self.order = binary.take(np.uint8).item()
        binary.check_order(self.order, lowest=1)
        words, *counts = binary.take("<u4", self.order).tolist()
        binary.skip(4 if counts else 0)  # the quantiser's kind, of which there is one
        tables = [
            {name: _as_log10(binary.take("<f4", _CODES)) for name in names}
            for names in [*[("probability", "backoff")] * (len(counts) - 1), ("probability",)]
            if counts
        ]
        self._unigrams = binary.take(_UNIGRAM, words + 1)
        pointer_bits = [*(count.bit_length() for count in counts[1:]), None]
        self._levels = [
            take_level(binary, count=count, words=words, tables=codes, pointer_bits=bits)
            for count, codes, bits in zip(counts, tables, pointer_bits, strict=False)
        ]
        file.budget.check_vocabulary(2 * words)
        self.set_words(binary.take_words(words, binary.take("<u4").item()))
        binary.check(words and binary.position == binary.size, "its size is not what it states")

    def logs(self) -> Iterator[Logs]:
        """In Sphinx's own English model, a count is too high and a few siblings are unsorted."""
        unigrams = self._unigrams[:-1]
        ids = np.arange(len(unigrams), dtype=np.int32).reshape(-1, 1)
        yield Logs(ids, _as_log10(unigrams["probability"]), _as_log10(unigrams["backoff"]))
        pointers = self._unigrams["pointer"].astype(np.int64)
        yield from walk(self.binary, ids, pointers, self._levels, is_sorted=False)


def _as_log10(logs: Singles) -> Singles:
    with np.errstate(invalid="ignore"):  # Values that are not numbers are refused later.
        return (logs * _LOG10_OF_BASE).astype(np.float32)
