"""A scorer wrapped in the caches of one caller's documents."""

import itertools
import operator
from collections import deque
from collections.abc import Iterable

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Integers
from ngramd.pacing import reserve
from ngramd.query.adapting.caches import Caches
from ngramd.query.adapting.mixing import Tables
from ngramd.query.adapting.new_words import Passage, unknown_keys
from ngramd.query.adapting.rows import CACHES, COUNTS, LINK, MAX_ROWS
from ngramd.query.adapting.settings import DEFAULT_TABLES, make_tables
from ngramd.query.adapting.tokens import cache_tokens, with_adapted
from ngramd.query.documents import sentences_of
from ngramd.query.scorer import ModelScorer, Scorer, refuse_unnormalized
from ngramd.query.token_scores import Scored, score_in_pieces
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence

_ROWS_BYTES = MAX_ROWS * CACHES * (LINK.itemsize + COUNTS.itemsize)


class Adapter:
    """It reads text in order and remembers it, so it serves one call, in one thread."""

    def __init__(self, scorer: Scorer, history: str | None = None) -> None:
        refuse_unnormalized(scorer, "it cannot be adapted")
        if not isinstance(history, str | None):
            raise InvalidInput("history must be one string.", "history")
        reserve(_ROWS_BYTES)
        self.scorer = scorer
        self.caches = Caches(_tables(scorer), scorer.vocabulary.unk)
        self.passages: deque[Passage] = deque()  # of what `read` read, as much as the caches hold
        self.document = 0
        if history:
            self.read(sentences_of(scorer.tokenizer, history, prose=True), "history")
            self.caches.end_history()

    def adapt(self, scored: Scored, documents: Integers | None = None) -> Scored:
        """The scores of the next sentences, each word with the help of those before it.

        `documents` numbers each sentence's document from 0. Without it, there is only one.
        """
        framed, vocabulary = scored.framed, self.scorer.vocabulary
        tokens = cache_tokens(vocabulary, scored, unknown_keys(self.scorer, framed))
        if documents is not None and len(tokens.words):
            owners = documents.repeat(np.diff(framed.ends, prepend=0))[framed.ids != vocabulary.bos]
            tokens.opens_document[:] = np.diff(owners, prepend=self.document)
            self.document = owners[-1]
        return with_adapted(vocabulary, scored, *self.caches.read(tokens))

    def read(
        self,
        sentences: Iterable[Sentence],
        field: str,
        bos: bool | None = None,
        eos: bool | None = None,
    ) -> None:
        """Take in text that is not scored, and keep its spellings for `passages`."""
        for batch in batches(sentences, operator.length_hint):
            for scored in score_in_pieces(self.scorer, batch, bos, eos, 0.0, field):
                keys = unknown_keys(self.scorer, scored.framed)
                self.caches.read(cache_tokens(self.scorer.vocabulary, scored, keys))
                if (scored.framed.ids != self.scorer.vocabulary.bos).any():
                    self.passages.append(Passage(batch, scored.framed, keys))
                    self._forget_old_passages()

    def _forget_old_passages(self) -> None:
        bos = self.scorer.vocabulary.bos
        while len(self.passages) > 1:
            later = itertools.islice(self.passages, 1, None)
            if sum(np.count_nonzero(each.framed.ids != bos) for each in later) < MAX_ROWS:
                return
            self.passages.popleft()


def adapter_for(scorer: Scorer, adapt: bool, history: str | None) -> Adapter | None:
    """Any history implies `adapt`, even an empty one."""
    return Adapter(scorer, history) if adapt or history is not None else None


def _tables(scorer: Scorer) -> Tables:
    """A mixture has the defaults, since each part's settings were fitted to that part alone."""
    stored = isinstance(scorer, ModelScorer) and scorer.contents.header.adaptation
    return make_tables(stored) if stored else DEFAULT_TABLES
