"""KenLM's two probing layouts, whose n-grams are recovered from their keys, an order at a time."""

from collections.abc import Iterator

import numpy as np

from ngramd.errors import OutOfRoom
from ngramd.formats.backoff import LOG_ZERO, ModelFile
from ngramd.formats.binary import BinaryFile, Logs
from ngramd.formats.kenlm.bigrams import new_guesses
from ngramd.formats.kenlm.header import PROBING_WITH_REST, Header
from ngramd.formats.kenlm.joining import Entries, entry_type
from ngramd.formats.kenlm.recovery import Recovery
from ngramd.formats.kenlm.tables import filter_cells

_WORD = np.dtype([("key", "<u8"), ("id", "<u4")])
_TOP = np.dtype([("key", "<u8"), ("probability", "<f4")])
_MOST_NGRAMS = (1 << 31) - (1 << 20)  # of one order, as entries are numbered in 32 bits
_JOIN_BYTES = 10  # for each entry of the order below, and again for each of their middles


class Probing:
    def __init__(self, binary: BinaryFile, header: Header, file: ModelFile) -> None:
        self._binary, self._header, self._file = binary, header, file
        values = [("probability", "<f4"), ("backoff", "<f4")]
        values += [("rest", "<f4")] * (header.layout == PROBING_WITH_REST)
        version, words = binary.take("<u4", 2).tolist()
        vocabulary = binary.take(_WORD, self._slots(1))
        vocabulary = vocabulary[vocabulary["key"] != 0]
        vocabulary = vocabulary[np.argsort(vocabulary["id"])]
        binary.check(
            version == 0
            and len(vocabulary) == words - 1 <= header.counts[0]
            and np.array_equal(vocabulary["id"], np.arange(1, words)),
            "its vocabulary does not number its words",
        )
        self.word_hashes = vocabulary["key"]
        self._unigrams = binary.take(values, header.counts[0] + 1)[:words]
        slots = [np.dtype([("key", "<u8"), *values])] * (len(header.counts) - 2) + [_TOP]
        self._tables = {
            n: (binary.skip(slot.itemsize * self._slots(n)), slot, self._slots(n))
            for n, slot in enumerate(slots, 2)
        }
        self._check_room()

    def logs(self) -> Iterator[Logs]:
        words = np.arange(len(self._unigrams), dtype=np.int32)
        probabilities = -np.abs(self._unigrams["probability"])
        yield Logs(words.reshape(-1, 1), probabilities, self._unigrams["backoff"])
        # <s> may be listed as impossible, but it begins many bigrams.
        rarity = np.where(probabilities <= LOG_ZERO, 0, -probabilities)
        recovery = self._recovery(2)
        yield from recovery.by_guessing(new_guesses(words[np.argsort(rarity)]))
        recovery.check(recovery.is_complete())
        for n in range(3, len(self._header.counts) + 1):
            shorter = recovery.entries
            del recovery  # Its table must go before the next is read.
            recovery = self._recovery(n)
            yield from recovery.by_joining(shorter)
            if not recovery.is_complete():
                yield from self._without_shortcuts(recovery, shorter)
            recovery.check(recovery.is_complete())

    def _without_shortcuts(self, recovery: Recovery, shorter: Entries) -> Iterator[Logs]:
        """Trust no mark, and try every pair of words, as two bigrams can have one key."""
        if recovery.n == 3:
            words = np.zeros(len(self._unigrams), entry_type(1))
            words["key"] = words["words"][:, 0] = np.arange(len(words))
            words["is_context"] = words["is_suffix"] = True
            bigrams = self._recovery(2)
            yield from bigrams.by_joining(words)
            shorter = bigrams.entries
        shorter["is_context"] = shorter["is_suffix"] = True
        yield from recovery.by_joining(shorter)

    def _recovery(self, n: int) -> Recovery:
        start, slot, slots = self._tables[n]
        recovery = Recovery(self._file, self._binary, self._binary.read(start, slot, slots), n)
        self._binary.check(
            self._header.counts[n - 1] <= recovery.keys < slots,
            f"it does not have as many {n}-grams as it states",
        )
        return recovery

    def _slots(self, n: int) -> int:
        """The builder multiplies in single precision, which rounds a large count."""
        count = self._header.counts[n - 1]
        return max(count + 1, int(np.float32(self._header.multiplier) * np.float32(count)))

    def _check_room(self) -> None:
        counts, order = [1, *self._header.counts], len(self._header.counts)
        if max(counts) > _MOST_NGRAMS:
            raise OutOfRoom(
                f"{self._binary.name} has over 2 billion n-grams of one order, which are too many "
                "to recover. Import its ARPA file, or a trie built from that."
            )
        needs = [
            (slot.itemsize + 1) * slots
            + 8 * filter_cells(counts[n])
            + entry_type(n).itemsize * counts[n] * (n < order)
            + entry_type(n - 1).itemsize * counts[n - 1]
            + _JOIN_BYTES * (counts[n - 1] + counts[n - 2])
            for n, (_, slot, slots) in self._tables.items()
        ]
        job = f"Recovering the n-grams of {self._binary.name} from their hashes"
        self._file.budget.check_room(max(needs), counts[1], job)
