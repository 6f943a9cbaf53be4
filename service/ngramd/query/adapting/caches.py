"""The caches of a stream of documents, in bounded memory."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats, Integers
from ngramd.pacing import checkpoint
from ngramd.query.adapting.mixing import Tables, Tokens, read_tokens
from ngramd.query.adapting.rows import (
    CACHES,
    FIRST_ROW,
    MAX_ROWS,
    NO_ROW,
    UNIGRAM,
    forget_rows,
    new_rows,
)

KEPT_TOKENS = 1 << 12


class Forecast(NamedTuple):
    """The next word's probability is `model_share` of the model's own, plus any that is here."""

    words: Integers  # each that the caches hold, once
    probabilities: Floats
    model_share: float


class Caches:
    """When the rows are full, they start again from the document's last KEPT_TOKENS tokens."""

    def __init__(self, tables: Tables, unk: int) -> None:
        self._tables, self._unk = tables, unk
        self._rows, self._end = new_rows(), FIRST_ROW
        self.end_history()

    def end_history(self) -> None:
        """Put all that was read so far before each document to come."""
        self._history_rows, self._history_end = self._rows, self._end

    def read(self, tokens: Tokens, remember: bool = True) -> tuple[Floats, Flags]:
        """Each token's adapted probability, and whether only the document knows its word."""
        size = len(tokens.words)
        probabilities, learnt = np.empty(size), np.empty(size, np.bool_)
        start = 0
        while start < size:
            if tokens.opens_document[start] and self._rows is not self._history_rows:
                self._rows, self._end = self._history_rows, self._history_end
            stop = size
            if self._rows is not self._history_rows:  # these serve only until the document ends
                stop = start + (int(tokens.opens_document[start:].argmax()) or size)
            some = Tokens._make(column[start:stop] for column in tokens)
            self._end, found, flags = read_tokens(
                self._rows, self._tables, self._history_end, self._end, some, self._unk, remember
            )
            stop = start + len(found)
            probabilities[start:stop], learnt[start:stop], start = found, flags, stop
            if self._end == MAX_ROWS:
                self._start_again()
        return probabilities, learnt

    def forecast(self, unused: int) -> Forecast:
        """`unused` is an id that no document holds, and so gets only the model's share."""
        rows = slice(FIRST_ROW, self._end)
        is_first = self._rows.links["previous"][UNIGRAM::CACHES][rows] == NO_ROW
        words = np.append(self._rows.words[rows][is_first], unused)
        static = np.zeros(len(words))
        static[-1] = 1
        lengths, opens = np.zeros(len(words), np.uint8), np.zeros(len(words), np.bool_)
        found = self.read(Tokens(words, static, lengths, opens), remember=False)[0]
        return Forecast(words[:-1], found[:-1], model_share=float(found[-1]))

    def _start_again(self) -> None:
        checkpoint()  # After a history that nearly fills the rows, every document comes here.
        last = Tokens(
            words=self._rows.words[-KEPT_TOKENS:],
            static=self._rows.static[-KEPT_TOKENS:],
            lengths=self._rows.lengths[-KEPT_TOKENS:],
            opens_document=np.zeros(KEPT_TOKENS, np.bool_),
        )
        if self._rows is self._history_rows and self._history_end > FIRST_ROW:
            forget_rows(self._rows, self._history_end, MAX_ROWS)  # later documents need these
            self._rows = new_rows()
        else:
            self._rows.slots.fill(NO_ROW)
        self._end = FIRST_ROW
        self.read(last)
