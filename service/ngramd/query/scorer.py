"""What every query needs from a model or a mixture, and how a single model provides it."""

from abc import ABC, abstractmethod
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Floats, Ids
from ngramd.pacing import waiting
from ngramd.query.best_words import best_words
from ngramd.query.conditional import conditional_probabilities
from ngramd.query.distribution import find_context, whole_distribution
from ngramd.smoothing.choice import Smoothing
from ngramd.smoothing.methods import SEEN_CONTEXTS
from ngramd.store.contents import Contents
from ngramd.store.vocabulary import Vocabulary
from ngramd.text.tokenizer import Tokenizer

# Past this many, sorting the whole distribution is quicker than searching it.
_MOST_SEARCHED_WORDS = 1000
_QUICKLY_SORTED_WORDS = 30_000


class Wanted(NamedTuple):
    """Which next words a query may return."""

    ids: range
    least_kind: int
    k: int


class Scorer(ABC):
    """A model with its smoothing and order chosen. Contexts are ids in reading order."""

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    fingerprint: str
    order: int
    normalized: bool
    has_bos: bool
    has_eos: bool
    backs_off: bool  # whether a context that was never seen says the same as its seen suffix

    @abstractmethod
    def probabilities(self, ids: Ids, positions: Bytes) -> tuple[Floats, Bytes]:
        """P(ids[i] | the positions[i] ids before it), and the length of the n-gram that matched."""

    @abstractmethod
    def distribution(self, context: Ids) -> Floats:
        """The probability of each id after a context; 0 for <s>."""

    @abstractmethod
    def _search_best(self, context: Ids, wanted: Wanted) -> tuple[Ids, Floats]: ...

    def best(self, context: Ids, wanted: Wanted) -> tuple[Ids, Floats]:
        """The likeliest wanted words, best first, with ties in the order of their ids."""
        if wanted.k == 0:
            return np.empty(0, np.int32), np.empty(0)
        if wanted.k <= _MOST_SEARCHED_WORDS:
            return self._search_best(context, wanted)
        return self._sort_best(context, wanted)

    def after(self, context: Ids, words: Ids) -> Floats:
        """The probability of each of `words` after one context."""
        rows = np.empty((len(words), len(context) + 1), np.int32)
        rows[:, :-1], rows[:, -1] = context, words
        positions = np.tile(np.arange(len(context) + 1, dtype=np.uint8), len(words))
        return self.probabilities(rows.ravel(), positions)[0][len(context) :: len(context) + 1]

    def _sort_best(self, context: Ids, wanted: Wanted) -> tuple[Ids, Floats]:
        kinds = self.vocabulary.kinds[wanted.ids.start : wanted.ids.stop]
        ids = (np.flatnonzero(kinds >= wanted.least_kind) + wanted.ids.start).astype(np.int32)
        # A sort cannot be sliced, but it releases the GIL.
        with waiting() if len(ids) > _QUICKLY_SORTED_WORDS else nullcontext():
            return ranked(ids, self.distribution(context)[ids], wanted.k)


def ranked(ids: Ids, probabilities: Floats, k: int) -> tuple[Ids, Floats]:
    """The best k of ascending `ids`."""
    best = np.argsort(-probabilities, kind="stable")[:k]
    return ids[best], probabilities[best]


class ModelScorer(Scorer):
    def __init__(self, contents: Contents, smoothing: Smoothing) -> None:
        header = contents.header
        self.contents = contents
        self.smoothing = smoothing
        self.trie, self.rule = contents.trie, smoothing.rule
        self.tokenizer, self.vocabulary = contents.tokenizer, contents.vocabulary
        self.fingerprint = header.fingerprint
        self.order = smoothing.rule.order
        self.normalized = smoothing.method.normalized
        self.has_bos, self.has_eos = header.has_bos, header.has_eos
        self.backs_off = smoothing.rule.reach == SEEN_CONTEXTS

    def probabilities(self, ids: Ids, positions: Bytes) -> tuple[Floats, Bytes]:
        return conditional_probabilities(self.trie, self.rule, ids, positions)

    def distribution(self, context: Ids) -> Floats:
        found = find_context(self.trie, self.rule, context)
        probabilities = whole_distribution(self.trie, self.rule, found)
        probabilities[self.vocabulary.bos] = 0
        return probabilities

    def _search_best(self, context: Ids, wanted: Wanted) -> tuple[Ids, Floats]:
        found = find_context(self.trie, self.rule, context)
        filters = self.vocabulary.kinds, wanted.least_kind, wanted.ids.start, wanted.ids.stop
        return best_words(self.trie, self.rule, found, *filters, wanted.k)


def refuse_unnormalized(scorer: Scorer, consequence: str = "it has no perplexity") -> None:
    if not scorer.normalized:
        raise InvalidInput(
            f"stupid_backoff gives scores that do not sum to 1, so {consequence}: "
            "choose another smoothing.",
            "smoothing",
        )
