"""Recovering the n-grams of one hash table. It has succeeded if every key is accounted for."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ngramd.formats.backoff import ModelFile
from ngramd.formats.binary import BLOCK_NGRAMS, BinaryFile, Logs
from ngramd.formats.kenlm.bigrams import NOT_FOUND, Guesses, find_bigrams
from ngramd.formats.kenlm.joining import Batch, Entries, Join, entry_type
from ngramd.formats.kenlm.tables import NO_SLOT, find_slots, new_filter
from ngramd.formats.ordered import map_in_order
from ngramd.jit import Ids, Integers
from ngramd.training.symbols import grown

Work = TypeVar("Work")

_KEYS_AT_ONCE = 1 << 14
# Among billions of candidates, one may have the key of another. KenLM takes both to be listed, so
# both are kept.
_SHARED_KEYS = 1024


class Recovery:
    def __init__(
        self, file: ModelFile, binary: BinaryFile, table: NDArray[np.void], n: int
    ) -> None:
        self._file, self._binary, self._table, self.n = file, binary, table, n
        self._is_top = "backoff" not in (table.dtype.names or ())
        self._unclaimed = table["key"] != 0
        self.keys = int(np.count_nonzero(self._unclaimed))
        # Entries are kept for the next order. Their memory is taken only as they are found.
        self._entries = np.empty(0 if self._is_top else self.keys + _SHARED_KEYS, entry_type(n))
        self._size = 0

    @property
    def entries(self) -> Entries:
        return self._entries[: self._size]

    def is_complete(self) -> bool:
        """A key may be there twice, if the ARPA file repeated an n-gram. Only the first is used."""
        for first in range(0, len(self._table), BLOCK_NGRAMS):
            left = first + np.flatnonzero(self._unclaimed[first : first + BLOCK_NGRAMS])
            slots = find_slots(self._table, self._table["key"][left])
            if (slots == NO_SLOT).any() or self._unclaimed[slots].any():
                return False
        return True

    def check(self, is_recovered: object) -> None:
        self._binary.check(is_recovered, f"some keys of its {self.n}-grams belong to no n-gram")

    def by_guessing(self, guesses: Guesses) -> Iterator[Logs]:
        """The bigrams. A key that no two words give takes longest, so the first one ends this."""

        def guess(first: int) -> tuple[Entries, Logs, int]:
            slots = first + np.flatnonzero(self._unclaimed[first : first + _KEYS_AT_ONCE])
            keys = self._table["key"][slots]
            bigrams = find_bigrams(guesses, keys)
            self.check((bigrams != NOT_FOUND).all())
            used = find_slots(self._table, keys) == slots
            return *self._claim(slots[used], bigrams[used], *bigrams[used].T), len(keys)

        return self._run(guess, range(0, len(self._table), _KEYS_AT_ONCE), self.keys, "keys")

    def by_joining(self, shorter: Entries) -> Iterator[Logs]:
        join = Join(shorter, new_filter(self._table["key"], self.keys))

        def try_pairs(batch: Batch) -> tuple[Entries, Logs, int]:
            (left, right, _), (lefts, rights) = batch, join.likely_pairs(batch)
            slots = find_slots(self._table, left.terms.take(lefts) ^ right.terms.take(rights))
            found = np.flatnonzero(slots != NO_SLOT)
            lefts, rights = lefts.take(found), rights.take(found)
            ids = np.empty((len(found), self.n), np.int32)
            ids[:, 0] = left.entries["words"][lefts, 0]
            ids[:, 1:] = right.entries.take(rights)["words"]
            links = left.numbers.take(lefts), right.numbers.take(rights)
            return *self._claim(slots.take(found), ids, *links), batch.pairs

        self._size = 0
        return self._run(try_pairs, join.batches(), join.pairs, "candidates")

    def _claim(
        self, slots: Integers, ids: Ids, contexts: Ids, suffixes: Ids
    ) -> tuple[Entries, Logs]:
        self._unclaimed[slots] = False
        held = self._table.take(slots)
        probabilities = -np.abs(held["probability"])
        if self._is_top:
            return self._entries, Logs(ids, probabilities, np.zeros(len(ids), np.float32))
        entries = np.empty(len(ids), self._entries.dtype)
        entries["key"], entries["words"] = held["key"], ids
        entries["context"], entries["suffix"] = contexts, suffixes
        # KenLM marks an n-gram that nothing extends, in two sign bits that scores do not need.
        entries["is_context"] = (held["backoff"] != 0) | ~np.signbit(held["backoff"])
        entries["is_suffix"] = ~np.signbit(held["probability"])
        return entries, Logs(ids, probabilities, held["backoff"])

    def _run(
        self,
        recover: Callable[[Work], tuple[Entries, Logs, int]],
        work: Iterable[Work],
        total: int,
        unit: str,
    ) -> Iterator[Logs]:
        stage, hidden = f"Recovering {self.n}-grams", not self._file.progress
        with tqdm(
            desc=stage, total=total, unit=f" {unit}", unit_scale=True, leave=False, disable=hidden
        ) as bar:
            for entries, logs, done in map_in_order(recover, work, self._file.budget.threads):
                start, self._size = self._size, self._size + len(entries)
                self._entries = grown(self._entries, self._size)
                self._entries[start : self._size] = entries
                bar.update(done)
                yield logs
