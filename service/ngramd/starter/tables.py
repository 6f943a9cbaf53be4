"""Tables of n-grams with fractional counts, and the source that gives them to the trainer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Ids
from ngramd.text.tokenizer import BOS, EOS, Tokenizer
from ngramd.training.from_counts import Spellings, Windows
from ngramd.training.records import Block
from ngramd.training.sources import Source
from ngramd.training.symbols import SymbolTable

ORDER = 3
# Every count is that of a text of this many words, about what Sphinx's rarest n-grams need.
TEXT_WORDS = 100_000_000

_BLOCK = 1 << 17
_OUTWEIGHS_SPEECHES = 1_000_000


class Table(NamedTuple):
    """N-grams of one length, a row each. One that ends in <s> counts the words not listed."""

    ngrams: Ids
    counts: Floats

    def only(self, rows: Flags | slice) -> "Table":
        return Table(self.ngrams[rows], self.counts[rows])


@dataclass
class Tables(Source):
    portable = False

    ids: Mapping[str, int]  # of each word, numbered in order from 0
    tables: Sequence[Table]
    spellings: Sequence[str]  # to be shown, whatever capitals the speeches give these words

    def read(self, symbols: SymbolTable, tokenizer: Tokenizer) -> Iterator[Block]:
        yield Spellings(
            ids=symbols.intern_words([word.encode() for word in self.spellings]),
            counts=np.full(len(self.spellings), _OUTWEIGHS_SPEECHES),
        )
        ids = symbols.intern_words([word.encode() for word in self.ids])
        for table in self._as_windows():
            for first in range(0, len(table.counts), _BLOCK):
                ngrams, counts = table.only(slice(first, first + _BLOCK))
                yield Windows(
                    ids=ids[ngrams.ravel()],
                    ends=np.arange(1, len(ngrams) + 1, dtype=np.int32) * ngrams.shape[1],
                    counts=np.maximum(np.rint(counts), 1).astype(np.int64),
                )

    def _as_windows(self) -> Iterator[Table]:
        """A short n-gram that ends in </s> gains <s>, by which the counter tells it from text."""
        for table in self.tables:
            is_end = table.ngrams[:, -1] == self.ids[EOS]
            if table.ngrams.shape[1] == ORDER or not is_end.any():
                yield table
            else:
                ends = table.only(is_end)
                yield table.only(~is_end)
                yield Table(
                    np.insert(ends.ngrams, ends.ngrams.shape[1], self.ids[BOS], 1), ends.counts
                )
